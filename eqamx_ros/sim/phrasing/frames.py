"""Sentence frames for each intent, one a line, in the notation of `patterns`.

A frame is used only for queries that all its slots can express: `slots` says what each one holds.
"""

# A pattern cannot be wrapped, since each line is one alternative.
# ruff: noqa: E501

from eqamx_ros.core.query import Intent

SPOKEN = {
    Intent.EXISTS: """
        is there {a} ($around||)
        is there {a} ($around|$around|or not|at all|present|visible|that you can see|)
        are there (any|any|some|) {some} ($around|$around|left|)
        (do|can|could|did) you $see ({a}|{a}|any {some}|{the}) ($around||)
        (do|can) you see ({a}|any {some}) ($around||)
        (do (we|i|you) have|have (we|i|you) got|have you (seen|spotted|found)) ({a}|any {some}) ($around|)
        $tell $if (there is {a}|there are (any|) {some}|you (can|) $see {a}|we have {a}) ($around|)
        (any {some}|you see {a}|see any {some}|got {a}|got any {some}) ($around|)
        {is} {the} (here|there|visible|present|in view|still (there|here)|$around)
        is {a} (visible|present|in sight|$scene)
        does (the|this) ($view|$surface) (have|contain|show|include|hold) ({a}|any {some})
        (is there|do you see) (also|still|maybe|even|at least|perhaps) {a} ($around|)
        (is|isn't) there {a_kind} ($scene|anywhere|||) {placed}
        {is} {the_kind} {placed}
        (would|might|could) there (be|happen to be) {a} ($around|)
        $scene (is there|do you see) {a}
        {placed} (is there|do you see) {a_kind}
        are any (of the|) {kinds_uncolored} {color}
        does {a} (exist|appear|show up) $scene
        (i don't suppose|any chance|is it true that|do you reckon|i wonder if) (there is|you (see|have)) {a}
        $please (check|look|scan the $view) (for|if there is) any {some}
        (there is {a}|you can see {a}) ($around|) (isn't there|right|correct)
        is there {a} ($around||)
        $can_you $see ({a}|any {some}) ($around|)
        (can|could) ({a}|any {some}) be (seen|found|spotted) ($around|)
        $confirm (there is {a}|there are {some}|you (can|) see {a}|{a} is $seen) ($around|)
        (does|can) (your|the) (camera|sensor|detector) (see|pick up|show|detect|catch) ({a}|any {some})
        (is there|do you see|) any (sign|trace) of ({a}|{the})
        (is there (such a thing as|anything like|something like)|do you happen to (see|have)|did you come across) {a} ($around|)
        ({is}|would|might) {the} (be|) (anywhere|somewhere|still|) ($seen|$around)
        (did (i|we|you|someone) (leave|put|forget)|have (i|we) left) ({the}|{a}) $around
        ((have|do) (we|i) (still|) (got|have)|is there (still|)|are there (still|)) ({a}|(any|some|) {some}) (left|)
        there (wouldn't be|isn't|doesn't happen to be|should be) {a} ($around|) (would there|is there|$tag)
        (is there {a}|do you see {a}|{a} $around) (yes or no|or not|true or false)
        (is|are) ({a}|any {some}) ($seen|$resting|) $around
        $tell $if ({a}|{the}) is ($seen|$around|$resting $scene)
        (is one of (these|the) $things|is any of (these|them)|do the $things (here|) include|among (these|the) $things is there) {a}
        (am i|is (he|she|the (man|woman|person)|anyone)) wearing {a}
        $tell $if {the_kind} {is} {placed}
        {is} {the_kind} ($resting|really|still) {placed}
        (is|is|is there|do you see|can you see) {anybody} (here|there|in here|around|$scene)
        (do (we|i|you) have|have (we|i|you) got|got) ({a}|(any|) {some})
    """,
    Intent.NAME: """
        what {is} {the}
        what {is} {the}
        what {is} {the} (called|called|named|exactly|supposed to be|known as)
        what (is|is|was|would be) the name (of|of|of|for) {the}
        $tell (what {the} {is} (called||)|the name of {the}|what {is} {the})
        $please (name|identify|identify|recognize|recognise|label) {the}
        what (do|would) (you|you|we|people) call {the}
        (what do you think {the} {is}|what (could|might|would) {the} be|do you recognize {the})
        what (kind|type|sort) of $thing {is} {the}
        (what|which) $thing {is} {the}
        {the} what (is it|is that|is it called|do you call it)
        (look at|see|you see|take a look at|check out) {the} what (is it|is that|is it called)
        what (on earth|the heck|exactly|in the world) {is} {the}
        what $am_i $aiming {gesture} (here|there|||||)
        what $am_i $aiming {gesture}
        ($tell|do you see|identify|name) what $i_am $aiming {gesture}
        what (is|do you see|have we got|do we have|do i have) (over there|over here|here|right there){gesture}
        (what do i (point|look) at|what do you think i am $aiming|what is in my hand|that is a what){gesture}
        (what|which) {kind} $am_i $aiming {pointed}
        (what|which|what (kind|type|sort) of) {kind} is $that {pointed}
        $tell (what|which) {kind} $i_am $aiming {pointed}
        what is (there|sitting|lying|standing|located||||||) {placed}{anything}
        what (is|is|is|do you see|can you see|have we got|sits|lies|stands) {placed}{anything}
        $tell what (is|is|you see) {placed}{anything}
        {placed} what (is there|do you see){anything}
        (what|which) {kind} (is|is|is|is sitting|do you see|sits) {placed}
        (what|which) {kind_uncolored} (here|$scene|||) is {color}
        (what|which) {kind_unsized} (here|$scene|||) is (the|) {size}
        (what is its name|what is it called|what is the name){it}
        (tell me (more|) about|describe|explain|what can you tell me about) $that ($thing|one|){gesture}
        (what|which) (is|was|would be) the (one|$thing) (that is|sitting|you see||) {placed}{anything}
        what is $that (thing|one|object|||) (here|||){gesture}
        what (english|) (word|name|term|label) (would|do|should) (you|i|we) (use for|give|give to) {the}
        (what is|$ask) the (english|right|proper|correct|common|) (word|name|term) (for|of) {the}
        $please (put a name to|give a name to|classify|categorize|define|name for me) {the}
        ({the} {is} (called|named|known as|) what|how (do|would) you (call|name|say) {the}|{the} what (is its|is the) name)
        $tell what ({the} (might|could|would) be|you (think|reckon|believe) {the} {is}|you (would|) call {the})
        what (the hell|the devil|then|actually|precisely) {is} {the}
        what (does {the} look like to you|do you make of {the}|do you see {the} as|{is} {the} meant to be)
        what (have i got (here|in my hand|my finger on)|do i have in my hand|$am_i $aiming (with my finger|in my hand|$scene|right now)){gesture}
        (what|which) ($thing|one|) (does|did) (my finger|my hand|he|she|the person) (point (at|to)|indicate|look at|show){gesture}
        (at|to|towards) (what|which) {kind} $am_i (pointing|looking){pointed}
        (what|which) {kind} (do you think|would you say) ($i_am $aiming|$that is){pointed}
        (what (is|is there|do you see|can you see|is $resting)|$tell what is) $scene{blank}
        (what|which) {kind} (can be (seen|found)|is $seen|is $resting|appears|lies|stands|do (we|i) have) {placed}
        what (can be (seen|found)|is $seen|is $resting|appears|comes|did i (put|leave)|else is) {placed}{anything}
        (there is (something|a thing)|i (see|can see|notice) something) {placed} what is it{anything}
        ((i have never seen|i don't recognize|i found|i am curious about|i am pointing at) {the}) what (is it|could it be|is it called)
        (name of {the}|$ask {owners} name|{the} is a what|$can_you (recognize|identify|name) {the})
        is $that (a|an) {thing} or (a|an) {thing}{gesture}
        (what is|what is|which is|which one is) (the|) ({size}|{color}){unnamed}
        which {kind_unsized} is (the|) {size}
        what is {placed}{anything}
    """,
    Intent.LOCATE: """
        where {is} {the}
        where {is} {the}
        where (exactly|abouts|on earth|$scene|) {is} {the} (located|at|placed|sitting|kept|hiding|||)
        $tell where {the} {is}
        $tell where ({is}|i can find|to find|i (put|left)) {the}
        $please (find|locate|show me|show|point to|point at|point out|look for|search for|highlight) {the}
        $please (find|find me|locate|show me|look for) {a}
        where (can|do|would|could) (i|you|we) (find|see) ({the}|{the}|{a})
        where (did|have) (i|you|we) (put|leave|left|place) {the}
        where (did {the} go|has {the} gone|is there {a}|might {the} be|could {the} be)
        (i am looking for|i can't find|i lost|i am trying to find|i am searching for) {the}
        which (one|one|$thing|of these|of them|) {is} {the_named}
        (what is|tell me|give me) the (location|position) of {the}
        $please show me where {the} {is}
        {the} where (is it|is that|did it go)
        where $am_i (pointing|looking){gesture}
        where {is} {the}
        (whereabouts|where about|where the (hell|heck)|where in the world) ({is} {the}|would {the} be|did i (put|leave) {the})
        ((in|at|on) (which|what) (spot|place|position|part of the $view|direction|corner|shelf)|(which|what) (way|side|direction)) {is} {the} (on|in|||)
        $tell where {the} (ended up|went|got to|might be|could be|has gone|{is} (hiding|located|$resting))
        where (has {the} (got to|ended up|disappeared to)|did {the} (end up|get to)|do (we|you) keep {the}|do you think {the} {is})
        $please (track down|hunt for|pick out|spot|pinpoint|mark|circle|single out|seek out|indicate|draw a box around) {the}
        (where should i look for|how (do|can) i find|(guide|direct|point|lead) me to|where to find) {the}
        (i (can't|cannot) (seem to|) (find|locate)|i (have|seem to have|) (misplaced|lost)|i need to find|looking for) {the} (where is it|can you help|||)
        (i (need|want|am after|had)|have you seen|what happened to) {the} where (is it|are they|did it go|could it be)
        ($tell|show me) which (one|$thing|of these) (is {the_named}|{the_named} {is})
        ($ask the|the|) (location|position|whereabouts|place) of {the}
        ({the} {is} where|where (is|are there|do you see) ({a}|any {some}) ($around|))
        where {is} my {my}
        where {is} {the} (relative to|compared to|in relation to) the {thing}
    """,
    Intent.COUNT: """
        how many {kinds} (are there|are there|are|do you see|can you see) {where}
        how many {kinds} (are there|are|do you see|can you see|) {where} $around
        how many {kinds} (do (i|we) have|have (i|we) got|can you (count|find|spot)|do you count|) {where}
        how many {kinds} are (visible|present|lying|sitting|standing|placed|located) {where} ($around|)
        how many {some} (are there|do you see|can you see|are there (in total|altogether)|in all|)
        how many {kinds} are (left|remaining|still here|left $scene){nowhere}
        $tell how many {kinds} (there are|are|you (can|) see|are there|we have) {where} ($around|)
        $please (count|count|count up|tally) (the|the|all the|all|all of the|my|) {some} ($around||)
        $please count how many {kinds} (there are|are|you see) {where}
        (what is the|what is the|tell me the|give me the|) (total||) (number|number|count) of {some} ($around|)
        ($scene|$scene|in total) how many {kinds} (are there|do you see) {where}
        {placed} how many {kinds} (are there|do you see)
        how many (of the|of the|) {kinds_uncolored} (here|$scene|||) are {color}
        how many (are|are there|do you see) {placed}{anything}
        how many {kinds} does the ($view|$surface) (have|contain|show|hold) {where}
        how many {kinds} (are|are there|is|is there|were|) {where} ($scene|$scene|)
        how many {kinds} (are|are there|is|were|) ($seen|$seen|$resting) {where} ($scene|$scene|)
        how many {kinds} (can be|could be) (seen|found|counted|spotted) {where} ($around|)
        how many {some} (would you say|do you think|do you reckon) (there are|are there|you see|we have)
        (there are|you see|we have|you can see|i have) how many {some}
        (roughly|about|exactly|just|so) how many {some} (are there|are here|have we got|is that|do you make it|exist|appear)
        ($ask|do|make|take|get me) (a|the) (quick|total|) (count|tally|head count|total) of (the|all the|) {some}
        $please (add up|total up|tot up|number|enumerate|count out) (the|all the|) {some}
        (what is|$ask|$tell) the (total|exact||) (number|amount|quantity) of {some} ($seen|$around|you see|)
        how many (different|separate|individual|other|more|total) {kinds} (are there|do you see|are) {where}
        how many {kinds} (does|do|has) (the|this|that|my) ($view|$furniture|{thing}) (have|got|contain|hold){nowhere}
        (how many {some} (in total|altogether|all together|total|overall)|(the|) {some} how many (are there|of them|do you see|))
        (how many (are there|is that|do you (see|count)|in total)|count them|and how many){it}
        how many {kinds} (did (i|we|you) (put|leave)|are you (seeing|able to see)|do you (detect|notice|recognize)) {where} ($around|)
        (are there|do you see|do we have) (more than|fewer than|at least|only|exactly|||) $number {some}
        how many {kinds} (are|are|are there) {where}
    """,
    Intent.COLOR: """
        what $color {is} {the}
        what $color {is} {the}
        (what|which|which|what kind of) ($color|$color|$color|$color|shade|hue|colors|colours) {is} {the}
        (what|what|what|which) (is|is|is|it|was) the (main|||||) $color of {the}
        $tell (what $color {the} {is}|the $color of {the}|what $color {is} {the}|what the $color of {the} is)
        (what|which) $color (does {the} (have|look|appear|seem to be)|has {the} (got|)|was {the})
        what $color (do you think|would you say) {the} {is}
        $please (name|describe|identify|give me|say|state) the $color of {the}
        ((the|) $color of {the}|{the} {is} (what|which) $color|how {is} {the} (colored|coloured))
        (look at|see|you see||||) {the} (what $color is it|what is its $color|what $color is that)
        (what is|tell me) {owners} $color
        {is} {the} {some_color} or {some_color}
        {is} {the} {some_color}{related}
        what $color $am_i $aiming {gesture}
        (what|which) $color {kind} (is $that|$am_i $aiming) {pointed}
        what $color {kind} is {placed}
        ((what is|tell me|and|what about) (its|the|their) $color|(what|which) $color){it}
        what $color {is} {the}
        what is the $color of {the}
        what $color would you (call|give|use for|use to describe) {the}
        ((in|of) (what|which) $color {is} {the} (painted||)|{the} (comes in|has|is in|is painted) (what|which) $color)
        $ask the (exact|main|overall||||) ($color|$color|shade) of {the}
        what is the (dominant|primary|exact|overall|actual|predominant|general|basic) ($color|$color|shade|hue|tone) (of|of|on) {the}
        (how would you describe|what do you make of|what about|do you recognize|can you (see|tell|make out)) the $color of {the}
        $tell (which $color {the} {is}|what $color {the} (has|looks|appears to be|might be|would be))
        what $color (might|could|would) {the} be
        (what|which) $color (do you see (on|in|for)|is (seen|shown|used) (on|for)) {the}
        ({the} what $color|{owners} $color (is what|please|)|$color wise what {is} {the})
        ((i am (pointing at|holding|looking at)|i (found|need|have)|there is) {the}) what $color is it
        would you (say|call) {the} ({is}|) {some_color} or (more|rather||) {some_color}
        (what|which) $color of {kind} is ($that{pointed}|{placed})
    """,
    Intent.SAME_COLOR: """
        {is} {the} the same $color as {other}
        {is} {the} (the|the|of the|in the|exactly the|about the|) same ($color|$color|shade) (as|as|like) {other}
        is the $color of {the} the same ($color|) as (the $color of|that of||) {other}
        are {the} and {other} (both|||) (the|the|of the|) same $color
        do {the} and {other} (have the same $color|share (a|the same) $color|match in $color|match)
        does {the} (have|share) the same $color (as|with) {other}
        does {the} match (the $color of {other}|{other} in $color|{other}|{other} $color wise)
        (does|do) the $color of {the} (match|equal|and) {other} (match||||)
        $tell $if ({the} (is|has) the same $color as {other}|{the} and {other} (are|have) the same $color)
        {is} {the} (similar|identical|equal|the same) in $color (to|as) {other}
        $please compare the (color|colour|colors|colours) of {the} (and|with|to) {other}
        {the} and {other} (are they|do they have|) (the|) same $color
        has {the} (got|) (the same|a similar) $color (as|to) {other}
        (is it the|) same $color as {other}{it}
        are {the} and {other} (alike|similar|identical|the same|equal|matching|matched) (in $color|$color wise)
        ($confirm|would you call) {the} ({is}|) the same $color as {other}
        {is} {the} (colored|coloured|painted) (just like|like|the same as|the same way as|similarly to) {other}
        (same $color (or not|) {the} and {other}|{the} (is it|) (the|) same $color as {other} $tag)
        do {the} and {other} (have|come in|show) (matching|identical|similar|the same|equal) (color|colour|colors|colours|shade)
        (are|do) the (colors|colours) of {the} and (of|) {other} (the same|match|alike|identical|agree|similar)
        is the $color of {the} (similar to|like|identical to|equal to|close to|a match for) (the $color of|that of|the one of|) {other}
        (compared (to|with)|next to|looking at) {other} {is} {the} the same $color
        does {the} (have|come in|look) the same ($color|shade) (that {other} (has|is)|as {other} (does|))
        (is {owners} $color the same as {other}|$tell $if the $color of {the} matches {other})
        ({is} {the}|does {the} have) the same $color (too|as well|as before|||){as_it}
    """,
    Intent.IS_COLOR: """
        {is} {the} {asked_color}
        {is} {the} {asked_color}
        {is} {the} (really|actually|also|all|mostly|colored|painted|a shade of) {asked_color}
        {is} {the} {asked_color} (in $color|colored|coloured|or not|too|as well)
        is the $color of {the} {asked_color}
        $tell $if {the} {is} {asked_color}
        (would you say|do you think|is it true that|are you sure) {the} {is} {asked_color}
        (would|do) you (call|consider|count|see) {the} {asked_color}
        is $that (one|one|$thing|) {asked_color}{gesture}
        does {the} (look {asked_color} (to you|)|(seem|appear) {asked_color}|have a {asked_color} $color)
        ({the} is it {asked_color}|{the} {is} {asked_color} (isn't it|right|correct)|isn't {the} {asked_color})
        would you (describe|class|see|label) {the} as {asked_color}
        $confirm {the} {is} {asked_color}
        (could|would|might|can) {the} be (considered|called|described as|||) {asked_color}
        {is} {the} (kind of|sort of|a bit|more or less|completely|still|definitely|mainly) {asked_color}
        {is} {the} a {asked_color} (one|one|$color|shade)
        ({the} ({is}|looks) {asked_color} $tag|is {owners} $color {asked_color}|is {asked_color} the $color of {the})
    """,
    Intent.PERSPECTIVE: """
        {the} from (which|whose|what) $viewpoint is (the object|it|that|this) (described|being described|)
        {the} (whose|which|what) $viewpoint (is that|is this|is it|am i using|did i use|was that) (from||)
        (from|) (whose|which|what) $viewpoint is {the} (described|described from|meant|)
        (when|if) i say {the} (whose|which|what) $viewpoint (is that|do i mean|am i (using|taking)|is used)
        (whose|which|what) $viewpoint (am i using|do i (use|mean|take)|is it) (when i say|if i say|for|in) {the}
        {the} is that (from|) (my $viewpoint or yours|your $viewpoint or mine|my or your $viewpoint)
        $tell (from|) (whose|which) $viewpoint (i am describing|i describe|i mean by) {the}
        (i said|i mean|i am describing) {the} (from|) (whose|which) $viewpoint (is that|)
        {the} (as seen by (whom|who)|according to whom|seen from (where|whose side)|who sees it that way)
        (whose|which|what) $viewpoint (is {the} (in|from|given in|taken from)|does {the} (refer to|assume|use|imply))
        (i call it|if i call it|suppose i say|take|when i said) {the} (which|whose|what) $viewpoint (does that (assume|imply|use)|is that|am i speaking from)
        (when i say|if i say||) {the} (is that|do i mean|is it described) (from|) (my (side|left|view) or (yours|your side)|the (speaker's|speaker) or (the|) (observer's|observer) $viewpoint)
        (whose (left|right|left and right) (do i mean|is it|is meant) (when i say|in|by) {the}|{the} whose (left|right) is that)
        (from|in|according to) (whose|which|what) $viewpoint ({is} {the}|did i describe {the}|is it {the})
        $please (identify|name|tell me|determine|state) the $viewpoint (of|used in|behind|in the (description|phrase)) {the}
    """,
    Intent.VERIFY: """
        $am_i $aiming ({the}|{the}|{a})
        $am_i (really|actually|still|now|currently|||) $aiming ({the}|{the}|{a}) (or not|||||)
        is ($that|$that|$that $thing|$that one|it) ({a}|{a}|{the_plain})
        is ($that|$that $thing|$that) (here|over there|really|actually|||) ({a}|{the_plain})
        are (these|those|they) (the|my|) {some}
        is $that (what|) ($i_am $aiming|) (called|known as|maybe|perhaps|supposed to be) {a}
        is (what|the $thing|the one) (that||) $i_am $aiming ({a}|{the_plain})
        {is} {the} (what|the $thing|the one) (that||) $i_am $aiming
        $tell $if ($i_am $aiming ({the}|{a})|$that is {a})
        (do you think|would you say|is it true that|are you sure) ($i_am $aiming {the}|$that is {a})
        {the} is (the object|it|that) (referred to|described) (appropriately|correctly|properly|right)
        {the} (is that (right|correct|the one|it|what $i_am $aiming)|$am_i $aiming (it|the right (one|thing)))
        (does my (gesture|pointing|gaze) (match|agree with|fit|indicate)|(do|did) i (point|look) (at|to)) {the}
        ($that is {a}|$i_am $aiming {the}) (right|isn't it|correct|am i right)
        (is it {the} (that|) $i_am $aiming|(could|would|might) $that be {a}|does $that look like {a})
        is (my|his|her) (finger|hand|arm|gaze) (aimed at|on|directed (at|towards)|pointed at|lined up with) {the}
        (have i|did i) (picked out|pick out|pointed (at|to|out)|indicated|indicate|single out|got my finger on) {the}
        $confirm ($i_am $aiming ({the}|{a})|$that is ({a}|{the_plain}))
        (would i be right to call|can i call|would you call|do you call|is it right to call) $that {a}
        (do|does) (my words and (my|) gesture|what i say and (what|where) i point) (match|agree|mean the same thing) (if i say|when i say|for) {the}
        {the} (does (that|this|the description) (match|fit|agree with) (my gesture|what $i_am $aiming|where i point)|did i (describe|point at) it (correctly|right))
        is the ($thing|one) (in my hand|i am holding|at my fingertip|over there) ({a}|{the_plain})
        ($i_am $aiming {the} (aren't i|am i not|$tag)|$that is ({a}|{the_plain}) $tag|isn't $that {a})
        is $that ({a}|{the_plain}) (that|) ($i_am $aiming|in my hand|or not|or something else)
        (does (my finger|my hand|he|she|the person) (point (at|to)|look at|indicate)|$can_you see (me|that i am) $aiming) {the}
        is ($that|$that|$that one|$that $thing|it) {placed}{anything}
        is ($that|$that|it) {a}
    """,
    Intent.REPLY: """
        {the}
        {the}
        {the}
        (no|no no|nope|yes|yeah|sorry|oh|no sorry|actually) {the}
        (no|no|sorry|oh||||) (i mean|i meant|i said|i am talking about|i am asking about|i was asking about) {the}
        (what about|how about|and|and what about|and for|same for|now) {the}
        (no|) not (that one|that|this one|the {some_color} one) (i mean|but|||) {the}
        {the} (i mean|of course|i think|obviously|is what i meant|is the one i mean|not the other one)
        (no|i mean||||) {fragment}
        (i (was after|wanted|was referring to|am interested in|am asking for)|let's (say|go with)|try|just) {the}
        {the} (of the (two|three)|of (them|those|these)|out of (those|the two))
        {fragment}
        (no|i mean|it is||||) {placed}{anything}
        {the}
        {fragment} (please|i think|i guess||)
        (i was thinking of|make that|let's do|i am after|i want|i'll go with|i choose|i pick|go for|it is|it was|that would be) {the_one}
        (no|sorry||) (i was (thinking (of|about)|talking about)|make that|i am referring to|what i (mean|meant) (is|was)|my question was about) {the}
        ((no|) i had {the} in mind|(definitely|probably|obviously|rather|only|of course) {the}|{the} (instead|then|please|sorry))
        (no|||) ({the} not the ({some_color} one|{thing}|other one)|not the ({thing}|(left|right|big|small) one) (but|i mean|) {the})
        (and|what about|how about|and what about|okay and|now do|what of) {the} (then|instead|too|||)
        (no|no|nope|sorry|i mean|no i (mean|meant)|what about|and||||) (the other|the other|the other|other|another|a different) {another}
        (no|no||) not (that|this) (one|) (i mean|) the other {another}
        (no|no|sorry||) (not (that|this) (one|one|)|(that is the|) wrong one|i (don't|didn't) mean that one|the other){not_it}
        (no|no|sorry|||) (not|not|not|i (don't|didn't) mean|anything but|other than) {ruled_out}
        (no|||) the (other|other|other) {another} (please|i mean|instead|||)
        (no|||) (not|i did not mean) {ruled_out} (the other one|||)
        (it is|it is|that is|no it is|it was) {the_one}
        {placed}{anything}
    """,
}

# Training never uses these, so they measure how the reader copes with a new turn of phrase.
HELD_OUT = {
    Intent.EXISTS: """
        has ({a}|{the}) turned up $scene
        can i count on there being {a}
        does the inventory here run to {a}
        scanning around do you come upon {a}
        am i imagining it or is there {a}
        would i find {a} $scene
    """,
    Intent.NAME: """
        what name does {the} go by
        enlighten me as to what {the} {is}
        what am i to call {the}
        help me put a word to {the}
        what is my fingertip nearest to hitting {gesture}
    """,
    Intent.LOCATE: """
        where might one come across {the}
        fill me in on where {the} {is}
        sniff out {the} for me
        where am i supposed to find {the}
        i'd be glad to learn where {the} wandered off to
    """,
    Intent.COUNT: """
        how large is the number of {some}
        put a figure on how many {some} there are
        how many {kinds} are we dealing with {where}
        run a count on the {some}
        the {some} come to how many
    """,
    Intent.COLOR: """
        what $color are we looking at with {the}
        fill me in on the $color of {the}
        which $color best describes {the}
        {the} strikes you as what $color
        put a name to the $color of {the}
    """,
    Intent.SAME_COLOR: """
        do {the} and {other} agree as far as $color goes
        is {the} a $color twin of {other}
        would {the} pass for the same $color as {other}
        speaking of $color is {the} the same as {other}
    """,
    Intent.IS_COLOR: """
        does {the} strike you as {asked_color}
        would {the} pass for {asked_color}
        is it fair to say {the} {is} {asked_color}
        i take it {the} {is} {asked_color} yes
    """,
    Intent.PERSPECTIVE: """
        {the} through whose eyes is that
        whose $viewpoint makes it {the}
        saying {the} takes which $viewpoint
    """,
    Intent.VERIFY: """
        does my pointing land on {the}
        is it fair to say i am $aiming {the}
        would this qualify as {a}
        is {the} the target of my gesture
    """,
    Intent.REPLY: """
        i intended {the}
        switch to {the}
        no no i was on about {the}
        clearly {the}
        nah the remaining {another}
        certainly not {ruled_out}
    """,
}
