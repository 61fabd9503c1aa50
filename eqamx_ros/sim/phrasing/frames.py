"""Sentence frames for each intent, one a line, in the notation of `patterns`. `mentions` fills their slots.

A language model wrote them, as paraphrases of each kind of question.
"""

# A pattern cannot be wrapped, since each line is one alternative.
# ruff: noqa: E501

from eqamx_ros.core.query import Intent

# Table 11 of the paper, and the wordings that `templates` adds to it.
PAPER = {
    Intent.EXISTS: "is there (a|an|any) {paper} ({paper_link}|||) in the scene",
    Intent.NAME: "what is the name of (the|that[that]) {paper} ({paper_link}|)",
    Intent.COUNT: "how many (thing[objects]|thing[objects]|{kinds}) are ({paper_link}|{paper_link}|there)",
    Intent.COLOR: "what is the color of (the|that[that]) {paper} ({paper_link}|||)",
    Intent.SAME_COLOR: "is the color of (the|that[that]) {paper} the same color as second[(the|the|the|that[that]) {paper}]",
    Intent.PERSPECTIVE: "the {paper} ({paper_link}|) from which perspective is the object described",
    Intent.VERIFY: "the {paper} ({paper_link}|) is the object referred to appropriately",
}

SPOKEN = {
    Intent.EXISTS: """
        is there {a} ($around|||)
        is there {a} ($around|||)
        is there {a_kind} {placed}
        is there {a_kind} ($resting|||) {support}
        is there {a} ($around|$around|or not|at all|present|visible|that you can see|)
        are there (any|any|some|) {some} ($around|$around|left||)
        (do|can|could|did) you $see ({a}|{a}|any {some}|{the_named}) ($around||)
        (do|can) you see ({a}|any {some}) ($around||)
        (do (we|i|you) have|have (we|i|you) got|have you (seen|spotted|found)) ({a}|any {some}) ($around|)
        $tell $if (there is {a}|there are (any|) {some}|you (can|) $see {a}|we have {a}) ($around|)
        (any {some}|you see {a}|see any {some}|got {a}|got any {some}|thing[anything] {placed}) ($around||)
        {is} {one} (still||) (here|there|visible|present|in view|in sight|around)
        (is|is) it[it] still (there|here|around|visible)
        (can|do) you (still|) see it[(it|them)] (now|any more||)
        does (the|this) $view (have|contain|show|include|hold) ({a}|any {some})
        (is there|do you see) (also|still|maybe|even|perhaps) {a} ($around|)
        (is|isn't) there {a_kind} ($scene|anywhere|somewhere||) {placed}
        (would|might|could) there (be|happen to be) {a} ($around|)
        ($scene|{placed}|{placed}) (is there|do you see) {a_kind}
        (are any of the|is one of the|is any of the|are some of the|are any) {kinds} ({placed}|||) ({color}|{color}|{related})
        (are any|is one|is any) of (it[them]|that[(these|those)]) ({color}|{related}|a {noun})
        does {a_kind} (exist|appear|show up) $scene
        (i don't suppose|any chance|is it true that|do you reckon|i wonder if) (there is|you (see|have)) {a}
        $please (check|scan the $view) (for|if there is) (any {some}|{a})
        (there is {a}|you can see {a}) ($around|) (isn't there|right|correct)
        (can|could) ({a_kind}|any {kinds}) be (seen|found|spotted) ($around|{placed}|)
        $confirm (there is {a}|there are {some}|you (can|) see {a}|{a_kind} is $seen) ($around|)
        (does|can) (your|the) (camera|sensor|detector) (see|pick up|show|detect|catch) ({a}|any {some})
        (is there|do you see|) any (sign|trace) of ({a}|{the_named})
        (is there (such a thing as|anything like|something like)|do you happen to (see|have)|did you come across) {a} ($around|)
        (did (i|we|you|someone) (leave|put|forget)|have (i|we) left) {a_kind} ($around|{placed})
        there (wouldn't be|isn't|doesn't happen to be|should be) {a} ($around|) (would there|is there|$tag)
        (is|are) (a {noun}|any {nouns}|thing[(anything|something)]|somebody[(anyone|anybody|someone)]) ($seen|$resting|||) ($around|{placed}|{placed})
        (is there|do you see|can you see|do we have|have you got) (either||) {a_kind} or[or] ({a_kind}|{noun}|a {color} thing[one]) ({where}|$around|)
        (is there|do you see|can you see|do we have) (a {noun}|{a_kind}) or[or] {a_kind} {where}
        (are there|do you see) (any|) {kinds} (or[or]|or[or]|and[and]) (any||) {kinds} {where}
        (is there|do you see|can you see|are there|do we have) (both||) {a_kind} and[(and|and|as well as|and also)] {a_kind} ({where}|$around|)
        (are|can you see) (both|) the {kind} and[and] the {kind} (both|) (here|there|visible|$scene)
        (are there|are there|do you see|do we have|$confirm there are) (equal[exactly]|at_least[at least]|more[(more than|over)]|fewer[(fewer than|less than)]|at_most[(at most|no more than)]|||) number[(two|two|three|three|four|five|six|2|3|4|ten)] {some} ($around||)
        is there (more[more than]|more[more than]|equal[(only|just|exactly)]|at_least[at least]) number[one] {kind} {where}
        is there (other[another] {kind}|thing[anything] other[else]) {where}
        is there thing[anything] ({placed}|) not[(other than|besides|apart from|except|but)] denied[({another}|{kinds})]
        is thing[(anything|something)] (being|) anchor[held[(held|carried)]]
        (are we|am i|have we run|did we run) unchecked[out of] ({kinds}|{noun})
        (is there|is there any|is there some|do you see any) name[$liquid] anchor[(in[in]|on[on]) {another}]
        (is|are) (somebody[(anyone|anybody|someone)]|there ({a_kind}|somebody[(anyone|anybody|someone)])|there any {kinds}) unchecked[in (the|my|our) $room]
        is there thing[(anything|something)] {support} (that is|which is) not[not] denied[(a|an|the) {noun}]
        (is|are) (somebody[(anyone|anybody|someone)]|there somebody[(anyone|anybody|someone)]) (sitting|standing|waiting|) anchor[(next[(at|by|near)]|on[on]) the name[$furniture]]
        (is there|do you see) (a|any) {kind} (that is|which is) (either|) {color} or[or] {color}
    """,
    Intent.CHECK: """
        {is} {one} second[{so}]
        {is} {one} second[{so}]
        {is} {one} second[{so}]
        {is} {one} second[{support}]
        {is} {one} (still|really|actually|currently|already|now|somewhere|definitely) second[{so}]
        {is} {one} second[{so}] (or not|right now|at the moment|by any chance|already|yet)
        {is} {the} second[{color}]
        {is} {one} second[{color}]
        {is} {one} {related} second[({color}|{support})]
        $tell $if {one} {is} second[({so}|{so}|{color})]
        $confirm {one} {is} second[({so}|{so}|{color})]
        {one} {is} second[({so}|{color})] $tag
        (isn't|was) {another} second[({so}|{color})]
        (did (i|we|you|he) (leave|put|forget)|have (i|we) (left|put)) {one} second[{placed}]
        does {another} (sit|stand|lie|rest|hang) second[{placed}]
        (would|could|might) {one} be second[({related}|{color})]
        {is} {the} (really|also|all|mostly|colored|painted|a shade of|kind of|completely) second[{color}]
        ({is} {the} second[{color}] (in $color|too|as well)|is the $color of {the} second[{color}]|is {owners} $color second[{color}])
        ((would|do) you (call|consider) {the}|does {the} (look|seem|appear)|would you describe {the} as) second[{color}]
        ({one} is it second[({color}|{so})]|is {another} a second[{color} (one|$color)])
        is ($this|$this|$this thing[(one|$thing)]|it[it]) (really|actually|maybe||||||) second[(a|a|the|my) {noun}]
        is ($this|$this|$this thing[(one|$thing)]|it[it]) second[{a_kind}] (or not|or something else||||)
        is ($this|$this|it[it]|the thing[$thing] {placed}) second[a {noun} or[or] a {noun}]
        (is the thing[(one|$thing)] {placed}|is the {color} thing[(one|$thing)]|is what $i_am $aimed) second[a {noun}]
        (are that[(these|those)]|are it[they]) second[(the|my|) {kinds}]
        ($tell $if $this is|$confirm $this is|(could|would|might) $this be|does $this look like|would you call $this|isn't $this) second[{a_kind}]
        $this is second[a {noun}] $tag
        (is {person}|is {person}|$is_anyone|$is_anyone|$tell $if ({person} is|$anyone_is)) second[anchor[(holding[$holding] ({a_kind}|{a_kind}|{another}|thing[(anything|something)])|wearing[$wearing] (a|a|any|) {garment})]]
        (is {person}|$is_anyone) second[anchor[(holding[$holding] ({a_kind}|{another})|wearing[$wearing] (a|) {garment})]]
        (does {person}|do somebody[i]|does somebody[(he|she|anyone)]) (have|have got) second[anchor[({a_kind} holding[in (his|her|my|their) hand]|(a|) {garment} wearing[on])]]
        (is {person}|$is_anyone) (sitting|standing|lying|sitting|seated) second[{related}]
        (does|do) {one} second[anchor[(containing[(contain|hold)] (a|any) {kind}|with[have] (a {kind}|any {kinds}|thing[anything]) -[(on it|in it|inside|on top)])]]
        {is} {one} (being|) second[anchor[(held[(held|carried)]|worn[worn]|held[held by] (somebody[(someone|anyone)]|{person}))]]
        are (the {kind} and[and] the {kind}) (both|) second[({related}|{support}|{color})]
        is (either|) the {kind} or[or] the {kind} second[({related}|{support}|{color})]
        is the name[(lid|cap|cover|top|label|cushion|$part)] second[anchor[on[on] {another}]]
        is the name[(light|lamp|led|bulb)] second[{color}]
        {is} {one} second[anchor[(in[in]|on[on]) -[(its|their)] name[(case|box|stand|holder|dock|charger|hook|rack|tray)]]]
        {is} {one} unchecked[in (the|my) $room]
    """,
    Intent.ALL: """
        are (all|all|all of|both|both of) (the|the|my|that[(these|those)]) {kinds} ({related}||||) second[({color}|{color}|{so})]
        are (all|both) {kinds} second[({color}|{so})]
        are (the {kinds}|it[they]|that[(these|those)]) ({related}||||) (all|all|both) second[({color}|{color}|{so}|{nouns})]
        is (every|every|each|every single) {kind} ({related}||||) second[({color}|{so})]
        is thing[everything] ({related}|{support}|) second[({color}|{support}|a {noun})]
        ($tell $if|$confirm) (all (of|) the {kinds} are|every {kind} is|the {kinds} are all) second[({color}|{so})]
        are second[not[none]] of the {kinds} second[denied[({color}|{related})]]
        are (all|both) of it[them] second[({color}|{so})]
    """,
    Intent.MORE: """
        (are there|are there|do you see|do (we|i) have|$tell $if there are) (more[more]|more[more]|fewer[(fewer|less)]) {kinds} {where} than (there are|||) second[({kinds}|{color} thing[ones])] ($around|||)
        (are there|do you see) (more[more]|more[more]|fewer[(fewer|less)]) {kinds} than second[({some}|{color} thing[ones])]
        are there (more[more]|fewer[fewer]) {kinds} {placed} than second[{placed}]
        (are there|do we have) (equal[as many] {kinds} as|the equal[same number] of {kinds} (as|and)|an equal[equal number] of {kinds} and|at_least[at least as many] {kinds} as) second[{kinds}]
        (is the number of {kinds} (more[(greater|larger|higher)] than|fewer[(smaller|lower)] than|equal[(equal to|the same as)]) the number of|do the {kinds} more[outnumber] the) second[{kinds}]
    """,
    Intent.NAME: """
        what {is} {the_thing}
        what {is} {the_thing}
        what is $this (thing[(thing|one|object)]|||) (that[(here|over there)]|||)
        what {is} {the_thing} (called|called|named|exactly|supposed to be|known as)
        what (is|is|was|would be) the name (of|of|of|for) {the_thing}
        $tell (what {the_thing} {is} (called||)|the name of {the_thing}|what {is} {the_thing})
        $please (name|identify|identify|recognize|recognise|classify|put a name to) {the_thing}
        what (do|would) (you|you|we|people) call {the_thing}
        (what do you think {the_thing} {is}|what (could|might|would) {the_thing} be|do you recognize {the_thing})
        (what|what (kind|type|sort) of|which) $thing {is} {the_thing}
        (look at|see|you see|take a look at|i have never seen|i found||) {the_thing} what (is it|is that|is it called|do you call it|could it be)
        what (on earth|the heck|exactly|in the world|the hell|precisely) {is} {the_thing}
        what $am_i $aimed (here|there|with my finger|right now|||||)
        what $am_i $aimed
        ($tell|do you see|identify|name) what $i_am $aimed
        what (is|do you see|have we got|do we have|do i have) that[(over there|over here|right there)]
        (what do i that[(point|look) at]|what do you think i am $aimed|$this is a what|what have i got that[my finger on])
        (what|which) {kind} ($am_i $aimed|(does|did) (my finger|he|she|the person) that[(point (at|to)|indicate|look at)])
        (what|which|what (kind|type|sort) of) {kind} is ($this|$this|{placed})
        (what|which) {kind} (is|is|is|is $resting|do you see|sits|can be seen) {placed}
        (what|which|which) (thing[(one|$thing)]|{noun}|of the {nouns}|of it[them]) (here|$scene|{related}|||||) is ({color}|(the|) {size}|(the|) {size}|not[not] denied[({color}|{related})]|{location})
        (what|which|which one) is (the|) ({size}|{size}|@front[(closer|nearer|closest) (to (me|you|the camera)|)]|@back[(further|farther|farthest) (away|)]|@top[higher (up|)]|@bottom[lower]|@left[(further|more to the) left]|@right[(further|more to the) right]) the {kind} or[or] the {kind}
        (what|which|which one) is (large[(bigger|larger|taller|longer)]|small[(smaller|shorter)]|@front[(closer|nearer)]|{related}) ({another} or[or] {another}|the {noun} or[or] the {noun})
        (which|which|what) ({noun}|thing[one]|of the {nouns}) ({related}|||) (is|is|looks) unchecked[$quality]
        (what is it[its] name|what is it[it] called|what is the name|(tell me (more|) about|what can you tell me about) $this (thing[$thing]|))
        (what is|$ask) the (english|right|proper|correct|common|) (word|name|term) (for|of) {the_thing}
        ({the_thing} {is} (called|named|known as|) what|how (do|would) you (call|name|say) {the_thing}|name of {the_thing})
        what (does {the_thing} look like to you|do you make of {the_thing}|(word|name) (would|do) you (use for|give) {the_thing})
        (there is thing[(something|a thing)]|i (see|can see|notice) thing[something]) {placed} what is it
        (what|what|which {noun}|what {noun}) is anchor[{another} (bearing[(on|on|sitting on|standing on|resting on|lying on|on top of)]|containing[(in|inside|sitting in)]|next[(next to|beside|near)]|above[(under|underneath)])]
        (somebody[who]|which name[(person|man|woman)]) is (anchor[(holding[$holding] {another}|wearing[$wearing] (the|a) {garment})]|(sitting|standing|) {related})
        what is the (thing[(one|$thing)] {placed}|{size} thing[$thing] {where}|{color} thing[$thing] {where})
        what (kind|type|sort) of name[(fruit|vegetable|tool|food|drink|toy|animal|plant|device|container|utensil)] (is $this|are that[(these|those)]|$am_i $aimed)
        what (is the thing[$thing] $i_am|$am_i) $aimed -[with (the|my|this) (pen|stick|finger|hand)]
    """,
    Intent.LIST: """
        what is {placed}
        what is {placed}
        what is {support}
        what is {support}
        what (is there|is $resting|do you see|can you see|have we got|do i have|sits|lies|can be (seen|found)|did i (put|leave)|is $seen) ({placed}|{support})
        $tell what (is|is|you see|there is|we have|is $resting) ({placed}|{support})
        ({placed}|{support}) what (is there|do you see)
        (what|which) {kinds} are unchecked[$quality]
        (what|which) {kinds} (are|are|are there|do you see|can you see|are $resting) ({placed}|{support}|$around)
        (what|which) (thing[($things|ones)]|{nouns}|of the {nouns}) ({related}|||) are ({color}|not[not] denied[({color}|{related})])
        $please (list|list|name|tell me|enumerate|go through|give me a list of|read out) ((all|all of|) the {kinds}|thing[everything]|thing[everything]) (that (is|are)|you (can|) see|||) ({placed}|{support}|$around|)
        (what (do|can) you see|what (all|) is (there|visible)|(tell me|describe|list) what you (can|) see|what thing[$things] (are there|(do|can) you see)) ($around||)
        what other[else] (is|is there|do you see) ({support}|{placed})
        what is {support} not[(besides|other than|apart from|except)] denied[{another}]
        what anchor[(is {person}|is {person}|$is_anyone|$is_anyone) (held[$holding]|held[$holding]|worn[$wearing])] (right now|there|||||)
        what (thing[$thing]|{noun}|||) anchor[(is {person}|$is_anyone) held[$holding (in (his|her|my) hand||)]]
        $tell what anchor[({person} is|$anyone_is) (held[$holding]|held[$holding]|worn[$wearing])]
        what (is|is|do i have|have i got|does (he|she) have) anchor[held[in] $my_hand]
        what does anchor[({another} in[(contain|hold|have (in it|inside))]|{person} held[(hold|carry|have in (his|her|their) hand)]|{person} worn[(wear|have on)])]
        (what are|tell me|list) the anchor[in[contents of] {another}]
        what anchor[(does|has) ({person}|somebody[(he|she)]) -[(have|got)] worn[on (his|her) (head|face|wrist|feet)]]
        what (is|do i have|have i got) anchor[held[in] somebody[(my|his|her)] somebody[(raised|outstretched|open|free|||) hand]]
    """,
    Intent.LOCATE: """
        where {is} {the}
        where {is} {the}
        where {is} {the_named}
        where (exactly|abouts|on earth|$scene|the heck|) {is} {the} (located|at|placed|sitting|kept|hiding|now|||)
        $tell where {the} {is}
        $tell where ({is}|i can find|to find|i (put|left)) {the}
        $please (find|find|find|locate|show me|show me|show|point to|point at|point out|look for|search for|highlight) {the}
        $please (find|find me|locate|show me|look for) ({a}|all (the|) {some}|the {kind} (and[and]|or[or]) the {kind})
        where (can|do|would|could) (i|you|we) (find|see) ({the}|{the}|{a})
        where (did|have) (i|you|we) (put|leave|left|place) {the}
        where (did {the} go|has {the} (gone|got to|ended up)|is there {a}|(might|could) {the} be|do (we|you) keep {the}|do you think {the} {is})
        (i am looking for|i can't (seem to|) find|i (have|) (lost|misplaced)|i am trying to find|i am searching for|i need to find|looking for) {the_named}
        which (one|one|$thing|of these|of them|) {is} {the_named}
        (what is|tell me|give me|) the (location|position|whereabouts) of {the}
        $please show me (where {the} {is}|which one is {the_named})
        (i need|have you seen|what happened to|||) {the_named} where (is it|is that|did it go|are they)
        where $am_i that[(pointing|looking)]
        whereabouts ({is} {the}|would {the} be|did i (put|leave) {the})
        ((in|at|on) (which|what) (spot|place|position|part of the $view|direction|side)|(which|what) (way|side|direction)) {is} {the} (on|in|||)
        $tell where {the} (ended up|went|got to|might be|has gone)
        $please (track down|hunt for|pick out|spot|pinpoint|mark|circle|single out|seek out|indicate|draw a box around) {the}
        (where should i look for|how (do|can) i find|(guide|direct|point|lead) me to) {the}
        ({the_named} {is} where|where (are there|do you see) any {some})
        where (are|are|is) (my|the) {kind} and[and] (my|the|||) {kind}
        $please (find|look for|locate) any[a] {kind} (that is|which is) (either|) {color} or[or] {color}
        where is (the|my) {kind} unchecked[in (the|my) $room]
    """,
    Intent.COUNT: """
        how many {kinds} (are there|are there|are|do you see|can you see) {where}
        how many {kinds} (are there|are there|are|do you see|can you see) {where}
        how many {kinds} (are there|are|do you see|can you see|) ({placed}|$around|$around|)
        how many {kinds} (do (i|we) have|have (i|we) got|can you (count|find|spot)|do you count|) {where}
        how many {kinds} (are|is|were) ($seen|$resting) ({placed}|{support}|$scene) ($scene|||)
        how many {some} (are there|do you see|can you see|are there (in total|altogether)|in all|)
        how many (of the|||) {kinds} ({related}|||) (are|are|look) unchecked[$quality]
        how many (name[(people|men|women|kids)]|{kinds}|of it[them]) are unchecked[$quality] ({placed}|||)
        how many {kinds} (that|which) (are not[not]|not[aren't]) denied[{color}] are ({support}|{related})
        how many {kinds} are (left|remaining|still here|left $scene)
        $tell how many {kinds} (there are|are|you (can|) see|are there|we have) {where} ($around||)
        $please (count|count|count|count up|tally|add up|total up) (the|the|all the|all|all of the|my|) {some} ($around|||)
        $please count how many {kinds} (there are|are|you see) {where}
        (what is the|what is the|tell me the|give me the|) (total|exact|||) (number|number|count|quantity) of {some} ($around||)
        ($scene|in total|{placed}|{placed}) how many {kinds} (are there|do you see)
        how many (of the {kinds}|of the {kinds}|{kinds}|{kinds}|of it[them]|of that[(these|those)]) ({related}|here||||) (are ({color}|{color}|{related})|(are not[not]|not[aren't]) denied[({color}|{color}|{related}|{support}|{nouns})])
        how many (are|are there|do you see) {placed}
        how many {kinds} (can|could) be (seen|found|counted|spotted) {where}
        how many {some} (would you say|do you think|do you reckon) (there are|are there|you see|we have)
        ((there are|you see|we have) how many {some}|(roughly|about|exactly|just) how many {some} (are there|are here|have we got|is that))
        ($ask|do|make|take|get me) (a|the) (quick|total|) (count|tally|head count|total) of (the|all the|) {some}
        how many (different|separate|individual|other[other]|total) {kinds} (are there|do you see|are) {where}
        how many {kinds} does anchor[{another} in[(contain|hold|have in it)]]
        how many {kinds} anchor[(is {person}|$is_anyone) held[$holding]]
        how many name[(people|men|women|kids)] are (not[not] denied[anchor[wearing[wearing] {garment}]]|anchor[(wearing[wearing] (a|) {garment}|holding[$holding] ({a_kind}|{nouns}))])
        how many {kinds} (and[and]|and[and]|or[or]|and[plus]) {kinds} (are there|do you see|are) ({where}|in total|altogether)
        ((the|) {some} how many (are there|of them|)|how many of it[them] (are there|)|count it[them])
        how (many|many|much) ({kinds}|{kind}) (is there|are there|) (anchor[next[(at|around|by)] the name[$surface]]|unchecked[in the $room])
        how many pairs of {kinds} (are there|are|do you see) {where}
    """,
    Intent.COLOR: """
        what $color {is} {the}
        what $color {is} {the}
        what $color {is} {the}
        what is the $color of {the}
        (what|which|which|what kind of) ($color|$color|$color|shade|hue|colors|colours) {is} {the}
        (what|what|what|which) (is|is|is|it|was|are) the (main|dominant|exact||||||) ($color|$color|$color|shade|colors) (of|of|of|on) {the}
        $tell (what $color {the} {is}|the $color of {the}|what $color {is} {the}|what the $color of {the} is)
        (what|which) $color (does {the} (have|look|appear|seem to be)|has {the} (got|)|was {the}|(might|could|would) {the} be)
        what $color (do you think|would you say) {the} {is}
        ($ask|$please (name|describe|identify)|how would you describe|what about|can you (see|tell|make out)) the $color of {the}
        ((the|) $color of {the}|{the} {is} (what|which) $color|how {is} {the} (colored|coloured)|in what $color {is} {the} painted)
        (look at|see|you see|there is||||) {the} (what $color is it|what is its $color|what $color is that|what $color)
        ((what is|tell me) {owners} $color|what $color would you call {the})
        {is} {the} -[{color} or {color}]
        what $color ({kind}|) $am_i $aimed
        (what|which) $color {kind} (is $this|is {placed})
        ((what is|tell me|and|what about) (it[(its|their)]|the) $color|(what|which) $color)
        (what $color is|what is the $color of) {persons} (name[(shirt|hat|jacket|top|sweater|cap|dress|t-shirt)]|{garment}|{noun})
        what $color (name[(shirt|top|hat|jacket)]|{noun}) anchor[(is {person}|$is_anyone) (worn[$wearing]|held[$holding])]
        what $color is the (name[(shirt|top|hat|jacket)]|{garment}) anchor[(of[(of|on)] {person}|-[(that|)] ({person} is|$anyone_is) worn[wearing])]
        what $color (is|is|are) (a|an|) {kind} ({placed}|||)
    """,
    Intent.SAME_COLOR: """
        {is} {the} the same $color as second[{another}]
        {is} {the} (the|the|of the|in the|exactly the|about the|) same ($color|$color|shade) (as|as|like) second[({another}|{the})]
        is the $color of {the} (the same ($color|) as|similar to|identical to|not[different (from|to|than)]) (the $color of|that of||) second[{another}]
        are {another} and second[{another}] (both|||) ((the|the|of the|) same $color|(alike|similar|identical|matching) in $color|not[different] (colors|colours))
        do {another} and second[{another}] (have the same $color|share (a|the same) $color|match in $color|match|have not[different] (colors|colours)|not[differ] in $color)
        does {the} ((have|share) the same $color (as|with)|match (the $color of|)|have a not[different] $color (from|than)) second[{another}]
        $tell $if ({the} (is|has) the same $color as second[{another}]|{another} and second[{another}] (are|have) the same $color)
        {is} {the} ((similar|identical|the same) in $color (to|as)|(colored|coloured) (like|the same as)|a not[different] $color (from|than|to)) second[{another}]
        ($please compare the (color|colour|colors|colours) of {another} (and|with|to)|(are|do) the (colors|colours) of {another} and) second[{another}] (match|the same|)
        (are (the (two|) {kinds}|it[they]|that[(these|those)] (two|)) (all|both||)|are (all|both) (the|) {kinds} {where}|do (all|both|) the {kinds} have) (the same $color|the same $color|not[different] (colors|colours))
        {is} {the} the same $color second[it[(too|as well|as before)]]
    """,
    Intent.PERSPECTIVE: """
        {the_named} from (which|whose|what) $viewpoint is (the object|it|that|this) (described|being described|)
        {the_named} (whose|which|what) $viewpoint (is that|is this|is it|am i using|did i use|was that) (from||)
        (from|) (whose|which|what) $viewpoint is {the_named} (described|described from|meant|)
        (when i say|if i say|i said|i mean|suppose i say) {the_named} (from|) (whose|which|what) $viewpoint (is that|do i mean|am i (using|taking)|is used|does that assume)
        (whose|which|what) $viewpoint (am i using|do i (use|mean|take)|is it) (when i say|if i say|for|in) {the_named}
        {the_named} is that (from|) (my $viewpoint or yours|your $viewpoint or mine|my or your $viewpoint)
        $tell (from|) (whose|which) $viewpoint (i am describing|i describe|i mean by) {the_named}
        {the_named} (as seen by (whom|who)|according to whom|seen from (where|whose side)|whose (left|right) is that)
        $please (identify|name|tell me|determine|state) the $viewpoint (of|used in) {the_named}
    """,
    Intent.VERIFY: """
        $am_i $aiming ({the_named}|{the_named}|{the_one}|{a})
        $am_i $aiming ({the_named}|{a})
        $am_i (really|actually|still|now|currently|||) $aiming ({the_named}|{a}) (or not|||||)
        {is} {the_named} (what|the $thing|the one) (that||) $i_am $aiming
        ($tell $if|$confirm) $i_am $aiming ({the_named}|{a})
        {the_named} is (the object|it|that) (referred to|described) (appropriately|correctly|properly|right)
        {the_named} (is that (right|correct|the one|what $i_am $aiming)|$am_i $aiming (it|the right (one|thing))|does that (match|agree with) my gesture)
        (does my (gesture|pointing|gaze) (match|agree with|fit|indicate)|(do|did) i (point|look) (at|to)|have i (picked out|pointed at)) {the_named}
        ($i_am $aiming {the_named} $tag|is it {the_named} (that|) $i_am $aiming)
        (is (my|his|her) (finger|arm|gaze) (aimed at|directed (at|towards)|pointed at)|does (my finger|he|she|the person) (point (at|to)|look at)) {the_named}
    """,
    Intent.COMMAND: """
        $order verb[$fetch] (me|me|me|us) {the} ($why|||)
        $order verb[$fetch] (me|me|me|us) ({the}|$this|$this thing[one]|any[(a|a|some|one of the|any)] {kind} ({placed}|||)) ($why|||)
        $order verb[$handle] {the} ($why||||)
        $order verb[$handle] {the} ($why||||)
        $order verb[(pick up|pick up|grab|take|get|fetch)] ({the}|{the}|any[(a|any|one of the)] {kind}|thing[something] ({color}|unchecked[$look])) ($why||||)
        $order verb[($handle|$fetch -[me])] ((all|all of|both) (the|the|that[those]) {some}|thing[everything] ({placed}|{color})|the {kind} (and[and]|and[and]|or[or]) the {kind}|number[(two|three|2|four)] {some})
        $order (verb[pick] {one} verb[up]|verb[pick] {one} verb[up]|verb[put] {one} verb[(down|away|back|aside)]|verb[(turn|switch)] {one} verb[(on|off|over|around)]|verb[(throw|take|move|clear)] {one} verb[(away|out)]|verb[(hand|bring|pass)] {one} verb[over]|verb[(lift|hold|clean|hang|tidy)] {one} verb[up]|verb[plug] {one} verb[in]) ($why|||)
        $order verb[$put] {one} second[{destination}] ($why||||)
        $order verb[$put] {one} second[{destination}] ($why||||)
        $order verb[$put] ({one} (that is|which is) {placed}|{one} anchor[next[(next to|beside|near)] {another}]|{one} {location}|(all the {kinds}|thing[everything])|any[a] {kind}) second[{destination}]
        $order verb[$carry] {the} (to me|to me|here|over here|to us) ($why||||)
        $order verb[$carry] {one} (over|back||||) (to|to|to|towards) (second[({another}|{person}|somebody[(him|her)])]|second[{another}]|unchecked[(the $room|the (left|right|side)|(anna|john|my (wife|son)))])
        $order verb[($fetch -[me]|take|get|remove|pick up|grab)] {one} anchor[(on[(from|off|off of)] the name[$surface]|in[(out of|from inside)] the {noun}|under[from under] the name[$furniture]|held[(from|out of)] $my_hand)]
        $order verb[(move|take|transfer)] {one} anchor[on[(from|off)] the name[$surface]] (to second[{another}]|second[{destination}])
        $order (pick up|take|grab|get|lift|find) {the} and (then||) verb[($put|$put)] (it|it|them) second[{destination}]
        $order (pick up|take|grab|go get|find|go to) {the} and (then||) verb[($carry -[it (to me|here)]|$handle -[it])]
        $order verb[$handle] {one} unchecked[(and (then|) $handle the {thing}|(with|using) (the|a|your) ({thing}|left hand|$liquid)|if (it is|it's) ($state|$hidden)|(when|after|before) (i|you|he) (say so|finish|leave)|in $number minutes|unless it is $state|every (day|hour))]
        (please|||||) not[(don't|don't|do not|do not|never|dont)] (you|ever||||||) verb[(touch|touch|touch|move|$handle|$handle|$fetch -[me])] {the} ($warning||)
        (not[(stop|avoid)] verb[touching]|(you|) (must|should) not[not] verb[(touch|move|$handle)]|(try|be careful|make sure) not[not] to verb[(touch|drop|$handle)]|(make sure|whatever you do) you not[don't] verb[(touch|$handle)]) {the}
        (not[(don't|do not)] verb[$put] {one} second[{destination}]|verb[leave] {the} verb[alone]|verb[(stay|keep) away from] {the}|verb[(be careful with|watch out for)] {the})
        (i want[(need|want|would like|could use|could do with)]|i'd want[(like|love)]|(can|could|may) i (please|) want[(have|get|borrow)]|i'll want[(have|take)]|let me want[have]|we want[need]) ({the_named}|{the}|any[(a|a|some)] {kind}) ($why|||)
        (would|do) you mind verb[(bringing -[me]|passing -[me]|handing -[me]|getting|fetching|picking up|moving|grabbing|holding|opening|closing|taking|giving -[me])] {the}
        (would|do) you mind verb[(putting|moving|placing)] {one} second[{destination}]
        ((see|you see|) {the_named} $order verb[($handle -[it]|$fetch -[it (to me|here|)])]|verb[gimme] {the})
        $can_you verb[(get|fetch|grab|bring|pick up|hold|open|move)] {the} for me
        $order verb[$fetch] (me|) ((a number[couple] of|a number[couple] of|a few|some|several|a handful of) {kinds}|any[(a|one)] {kind} (that is|) (either|) {color} or[or] {color})
        $order verb[(plug in|put on|take off|turn on|pull out|push in|wipe off|hang up|roll up|rinse out|reach down|bring in|take down|pack away|set aside)] {the}
        $order verb[(water|feed|dust|iron|ring|light|seal|wrap|label|weigh|count out|sharpen|trim|grate|chop|crack|butter|toast|boil|blend|shred|staple|stamp|sign|file|sand|oil|drill|solder|tape|glue|measure out|mute|dim)] {the}
        $order verb[(cover|wipe|clean|cut|fill|swap|replace|stir|open|tighten|dry)] {one} unchecked[with (the|a|some) {thing}]
        $order verb[($handle|$fetch -[me])] {one} unchecked[from (the|my|our) $room]
        $order verb[($put|lean|return|put)] {one} (back|back|) second[anchor[(on[(on|against|onto)]|in[(in|into)]) (the|the|-[its]) {noun}]]
        $order verb[(leave|keep)] {one} second[{destination}]
        $order verb[($handle|$fetch -[me])] the (@left[last] (thing[one]|{noun}) @left[on the left]|@right[last] (thing[one]|{noun}) @right[on the right])
        $order verb[($handle|unscrew)] the unchecked[$part of] the {noun}
        (neither of (those|them)|no|not that) i want[(want|need)] {the_named}
    """,
    Intent.DISTANCE: """
        how far (away|away|off||) {is} {the}
        how (far|far away|close|near) {is} {the} (from|to) (second[somebody[(me|me|us)]]|you|here|the (camera|robot))
        how (far|far away|close) {is} {one} (from|to) second[{another}]
        ((what is|$ask) the|) distance (to|of|from (you|here) to) {the}
        (what is|$ask) the (distance|gap) (between {another} and|from {another} to) second[{another}]
        ($tell how far (away|) {the} {is}|how many (meters|metres|centimeters) away {is} {the}|how far apart are {another} and second[{another}]|at what distance {is} {the})
    """,
    Intent.SIZE: """
        how (big|big|large|tall|wide|long|high|small) {is} {the}
        (what is|$ask) the (size|size|height|width|length) of {the}
        (what size {is} {the}|$tell how (big|large|tall|wide|long) {the} {is}|$please measure {the}|what are the dimensions of {the}|what is it[its] (size|height|width|length))
    """,
    Intent.OPEN: """
        {is} {the} ($state|$state|$state|$look)
        {is} {the} (still|already|||) ($state|(switched|turned|) (on|off)|running|moving|upside down|lying (down|flat)|standing up|made of $material) (or ($state|not|off)|||)
        ($tell $if|$confirm) {one} {is} ($state|$state|on|off|made of $material)
        does {one} (look|seem) ($state|$look)
        what {is} {the} (made (of|from|out of)|made of|for|used for|filled with|doing|showing|covered (in|with))
        what (material|brand|shape|flavor|flavour|model|pattern|texture|language|make|breed|condition|state) {is} {the}
        (what is|$ask) the (shape|brand|material|pattern|title|label|logo|name printed|number|text|purpose|state) (of|on) {the}
        what (does|does|do) {the} (say|say|say|read|show|display|do|look like)
        what (is|is|word is|text is|number is|letters are|name is) (written|written|printed|displayed|shown|drawn) on {the}
        (what does (it|the (label|text|writing|sticker|screen)) (say|read) on|what (number|letter|word|logo|picture|symbol|time) is on|what time (is it|does it say) on) {the}
        ($please read (me|out||) ({the}|the (label|text|title|writing) on {the}|what is on {the}) (to me|out loud|||)|what time does {one} (show|say))
        (is there (still $liquid (left|)|(any|) $liquid left)|how much ($liquid|) is (left|)|what (liquid|drink) is) in {the}
        (how (full|clean|dirty|ripe|messy) {is} {the}|{is} {one} $material or $material|what (kind|type|sort) of ($material|$liquid) is {one})
        (does {one} have (a|any) $part|how many ($part|legs|buttons|doors|wheels|drawers|holes|keys) does {one} have|what $color is the $part (of|on) {one}|is the $part (of|on) {one} $state)
        (what is ({person}|somebody[(he|she)])|what am somebody[i]) (doing|doing|eating|drinking|reading|playing|making)
        (is {person}|$is_anyone) (sitting (down|)|standing (up|)|smiling|asleep|happy|waving|walking|eating|lying down|talking|bald|facing (me|you|the camera)) (or (standing|sitting)||||)
        (what $color (is|are) (the name[(man's|woman's)]|somebody[(his|her|my)]) (hair|eyes)|does ({person}|somebody[(he|she)]) have (a beard|long hair)|how many fingers am somebody[i] holding up|which hand (is {person}|$is_anyone) (using|raising|pointing with))
        (what (kind of|) room is this|is it (dark|bright) in here|is (this|the) room (tidy|messy|clean)|are we (indoors|outside)|(which way|what direction) {is} {one} facing|what is wrong with {one})
        what (can|should) i do with {one}
        $please describe {the}
    """,
    Intent.UNKNOWABLE: """
        how (heavy|old|expensive|hot|cold|warm|good|valuable|fresh) {is} {the}
        how much (does {the} (cost|weigh|hold)|did {the} cost|{is} {the} (worth|))
        (what is|$tell) the (weight|price|cost|owner|age|temperature|value|expiry date|password) of {the}
        (who (owns|made|bought|left|moved|broke|put|took|used|gave you|touched|ate|drank from) {the} (here|last||)|whose {kind} is $that|who does {the} belong to|whose is {the})
        (why {is} {the} (here|there|{color}|broken|{placed})|when (did|will) (i|you|we|he) (buy|get|move|last (see|use)|wash|need) {the}|how long has {one} been (here|there|{placed}))
        {is} {the} ($hidden|$hidden|hot|cold|warm|any good|real|working|(anna|john)'s|stolen|still good)
        {is} {one} (heavier|lighter|better|older|cheaper|newer|warmer|more expensive) than {another}
        (which is (heavier|lighter|better|cheaper|older) {another} or {another}|{is} {one} the same (weight|price|age) as {another})
        what does {the} (cost|weigh|taste like|smell like|feel like)
        (does {the} (work|belong to (me|you)|smell|taste good|need charging)|where did (you|i|we) (buy|get) {the}|where (does {the} come from|(was|were) {the} made))
        ((was|were) {one} ({placed}|here|{color}|$state)|(what|how many {kinds}) (was|were) {placed}|where was {one}|was there {a}) (yesterday|earlier|before|this morning|last (night|week)|an hour ago|$number minutes ago)
        (will {one} (fit {support}|fall|break|be (here|there) $when)|(has|did) (anyone|someone|he) (moved|move|used|use|touch) {one}|where (should|shall) i put {the}|where does {the} (go|belong))
        (what is ({person}|he|she) (thinking|saying|called|going to do)|how old is ({person}|he|she)|what is (the (man|woman|person)'s) (name|job|age)|who is (that|this) (man|woman|person|)|is {person} (hungry|married|tired|my friend))
        what $color (are {kinds} (usually|normally)|was {the} (before|originally)|should {the} be|would (go|look good) with {the})
    """,
    Intent.REPLY: """
        {the_one}
        {the_named}
        the thing[one] {placed}
        (no|no|no|nope|sorry|oh|no sorry|actually) ({the_one}|{the_named}|the thing[one] {placed})
        (no|no|sorry|oh||||) (i mean|i meant|i said|i am talking about|i am asking about|i was (asking about|thinking of|referring to)|make that|what i meant was) ({the}|{the_one})
        (what about|how about|and|and what about|and for|same for|now|okay and) ({the_named}|{the_one}|$this thing[one]|{kinds}|{placed}) (then|instead|too|||||)
        (no|) other[not (that one|that|this one)] (i mean|but|||) ({the_named}|{the_one}|the thing[one] {placed})
        ({the_one}|{the_named}) (i mean|of course|i think|obviously|is what i meant|is the one i mean|of the (two|three)|instead|please)
        (no|i mean||||) ({color}|{size}|{location}|{color} thing[one]|{color} {noun}|@left[left]|@right[right]|@center[middle]|{related})
        (let's (say|go with)|i'll go with|i choose|it is|it was|that would be|definitely|probably) {the_one}
        (no|||) ({the_one} (but|) not[not] denied[the ({color} thing[one]|{noun})]|not[not] denied[the ({noun}|{color} thing[one])] (but|i mean|) {the_one})
        (no|no|nope|sorry|i mean|no i (mean|meant)|what about|and||||) (the other[other]|the other[other]|the other[other]|other[(other|another)]|a other[different]|the other[next]) (thing[one]|thing[one]|thing[one]|{kind}) (please|instead|||||)
        (no|no|sorry||) (other[not (that|this) (one|one|) (either||)]|(that is the|) other[wrong] thing[one]|i other[(don't|didn't) mean that one]|the other[other]|that is other[not (it|the one|what i meant)]|other[not (that|this) one] the other[other] thing[one])
        (no|no|sorry|||) not[(not|not|not|anything but|other than)] denied[({the_one}|the {noun})] (the other[other] thing[one]||||)
        (no|no|||||) the thing[one] anchor[(next[(next to|beside|by)]|next[next to]|behind[behind]|left[(to the|) left of]|right[(to the|) right of]|front[in front of]|under[under]|above[above]|on[on top of]) it[(it|it|that one)]]
        (no|i mean|||||) the rank[(first|second|third|former|latter|first|second)] (thing[one]|thing[one]|)
        (no|no|i mean|||) $this thing[one] (that[(here|over there)]|||)
    """,
    Intent.CONFIRM: """
        (yes|yes|yeah|yep|yup|correct|exactly|sure|yes please|that's right|that is correct|right|uh huh|of course|yes it is|i do)
        (yes|yes|yeah|yep|right|exactly|correct|ok|perfect) (that[(that|this) one]|that[(that|this) one]|that[that] is (it|the one)|that[that] is (the one|what) i (mean|meant|want)|that[(that|this) one] (please|exactly|thanks))
        (that[that] is (the one|it|the right one)|you (got|found) that[it])
    """,
    Intent.DENY: "(no|no|nope|nah|no no|wrong|that is (wrong|not right|incorrect)|neither|neither (of them|one)|none of (them|those))",
    Intent.TEACH: """
        (this|this|that|this one|this here|this thing) is (my|my|my|our) {taught}
        (this|that|this one|this $thing) is (called|known as|named) (a|the|my|) {taught}
        $please (remember|learn|save|memorize|memorise|register|store) (this|that) ($thing|one|||) as (a|the|my|my|) {taught}
        ((let's|we|i|please|from now on|you can|) call (this|that) ($thing|one||) (a|the|my|)|these are (my|our)|(remember|note|learn) (that|) this is (a|the|my)) {taught}
        (this|that) is (a|the|my) {taught} (remember (it|that)|please remember it|don't forget it)
    """,
    Intent.FORGET: """
        $please forget (about|||) (the|the|my|my|) {taught}
        ($please (unlearn|stop remembering|forget what i (told|taught) you about) (the|my) {taught}|(delete|remove|erase) (the|my) {taught} from (your|) memory|you can forget (the|my) {taught} (now|))
    """,
}
