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
    """,
}

# Training never uses these, so they measure how the reader copes with a new turn of phrase.
HELD_OUT = {
    Intent.EXISTS: """
        are you able to see {a}
        can {a} be seen $scene
        i need to check that there is {a} is there
        does your camera pick up {a}
        is there such a thing as {a} $scene
        would {the} be anywhere in sight
    """,
    Intent.NAME: """
        what word would you use for {the}
        put a name to {the}
        {the} {is} called what
        i have no clue what {the} {is}
        what have i got my finger on {gesture}
    """,
    Intent.LOCATE: """
        whereabouts would {the} be
        in which spot {is} {the}
        any clue where {the} ended up
        track down {the} for me
        where should i look for {the}
    """,
    Intent.COUNT: """
        give me a count of the {some}
        there are how many {some}
        how many {kinds} would you say there are {where}
        add up the {some}
        i need the number of {some}
    """,
    Intent.COLOR: """
        what $color would you call {the}
        in what $color is {the} painted
        i keep forgetting the $color of {the}
        {the} comes in which $color
        let me hear the $color of {the}
    """,
    Intent.SAME_COLOR: """
        are {the} and {other} alike in $color
        would you call {the} the same $color as {other}
        is {the} colored just like {other}
        same $color or not {the} and {other}
    """,
    Intent.IS_COLOR: """
        would you describe {the} as {asked_color}
        can you confirm that {the} {is} {asked_color}
        could {the} be {asked_color}
        am i right that {the} {is} {asked_color}
    """,
    Intent.PERSPECTIVE: """
        {the} as seen by whom
        whose frame of reference is {the} in
        i call it {the} which $viewpoint does that assume
    """,
    Intent.VERIFY: """
        is my finger aimed at {the}
        have i picked out {the}
        can you confirm that i am $aiming {the}
        would i be right to call this {a}
    """,
    Intent.REPLY: """
        i was thinking of {the}
        make that {the}
        no i had {the} in mind
        definitely {the}
    """,
}
