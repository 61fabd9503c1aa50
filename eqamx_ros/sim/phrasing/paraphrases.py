"""Whole sentences as different people might say them, in the notation of `patterns`.

A language model wrote them freely, one at a time, as a check on the regularity of `frames`: with asides,
dialect, a learner's English and a typist's shorthand.
"""

# A pattern cannot be wrapped, since each line is one alternative.
# ruff: noqa: E501

from eqamx_ros.core.query import Intent

PARAPHRASES = {
    Intent.EXISTS: """
        (is there|do you see|are there any) (a {noun}|{nouns}|somebody[(anyone|someone)]) (that is|who is|) unchecked[$quality]
        (is|are) (somebody[(anyone|anybody|someone)]|any of the {kinds}|thing[anything]) unchecked[$quality]
        (is there|do we have|have we got) (any|some|) name[$liquid] (left|) anchor[(in[in] the name[(fridge|cupboard|cabinet|freezer|drawer|box|bag)]|on[on] the name[$surface])]
        is (a|the|any) {kind} unchecked[(sleeping|playing|eating|plugged|charging|running|leaking|hiding|boiling|waiting)] {related}
        is there thing[(anything|something)] {color} {related}
        is {a_kind} (anywhere|somewhere) (in sight|to be found|about|around here|among this lot)
        you (got|have) {a_kind} (there|over there|anywhere|handy)
        (spot|spotted|notice|noticed|seen) any {some} (lately|at all|yet|)
        has (anyone|someone|somebody) left {a_kind} (lying around|behind|out|{placed})
        i (could have sworn|think|thought|believe|am pretty sure) there (was|is) {a} (is there|can you check|do you see (it|one))
        (just|) (checking|wondering|curious) (if|whether) there is {a}
        (have|take) a (look|peek|glance|gander) and see if there is {a}
        there is {a_kind} (here|) (yes|no|or no|or not)
        (have|has) {a_kind} (here|in this $view|{placed})
        {a_kind} (yes or no|anywhere|present|in sight|in the $view yes or no)
        any chance (of|you can see|there is|you have spotted|you could spot) {a}
        are we (equipped with|in possession of) {a_kind}
        would i find {a_kind} {placed} (if i looked|)
        (does|did) {a_kind} (happen to be|turn up|show up|end up) ({placed}|anywhere|in the $view)
        is {a_kind} (part of|included in|among the things in|captured in|featured in) (the|this) $view
        (can|could) you (confirm|verify) the presence of {a}
        (let me know|shout|tell me|give me a shout|say) if you (can|) (see|spot|come across|find) {a}
        i (need|am after|could use) {a_kind} (is there one|do you see one|have we got one|are there any) ({placed}|here|around|)
        are you (seeing|picking up|detecting|able to see|able to spot) ({a}|any {some})
        is (your camera|the camera) (picking up|showing|seeing) ({a}|any {some})
        (do|does) (any {kinds}|{a_kind}) (sit|lie|stand|remain|hang) {placed}
        (is there|are there) (still|) any {kinds} (left|remaining|left over) ({placed}|)
        is it[it] (still|) (in view|in the $view|in sight|there now)
        (it[it] is|that[that] is) still there (right|isn't it|yes)
        (are|is) it[they] still (there|here|around)
        still (there|see it[it]|got it[it] in view)
        is somebody[(anybody|anyone|someone)] (home|here|there|about|in the room|with me|around|present)
        (do you see|is there) somebody[(anyone|anybody|someone)] anchor[(holding[$holding] {a_kind}|wearing[$wearing] (a|) {garment})]
        is there (a|any) name[(person|man|woman)] anchor[(holding[$holding] {a_kind}|wearing[($wearing|in)] (a|) {garment})]
        (any|got any|see any|spot any) {kinds} or[or] {kinds} ({placed}|$around|)
        (is there|have we got|do you see) a {noun} or[a] {noun} or[or] a {noun}
        (either|) {a_kind} or[or] {a_kind} (do you see (either|one|any of those)|is there one|would do is there one)
        (is there|do you see|can you find) {a_kind} or[or] (maybe|perhaps|else|failing that|even) {a_kind}
        (have we got|do i have|is there) {a_kind} and[(plus|along with|together with|and)] {a_kind} (too|as well|here|)
        (is there|do you see) (a|any) {kind} (that|which) not[(isn't|is not|ain't)] denied[({color}|{related}|{support})]
        (is there|do you see) thing[(anything|something)] (at all|whatsoever|) ({support}|{placed})
        (has|did) thing[(anything|something)] (fallen|been left|been dropped|fall|end up|rolled) {support}
        (are there|have we got|can you see) (at_least[at least]|more[more than]|equal[exactly]|fewer[under]) number[(two|three|four|five)] {kinds} {where}
        (there are|i count|i make it|we have) number[(two|three|four|five)] {kinds} {where} $tag
    """,
    Intent.CHECK: """
        is the {kind} (that|which) (is not[not]|not[isn't]) denied[{color}] second[({support}|{related})]
        is {another} second[{related} anchor[also[and]] {related}]
        is the {noun} {location} second[anchor[(larger[bigger than]|smaller[smaller than]) the thing[one] {location}]]
        {one} second[{placed}] (yes or no|true or false|right|correct)
        (is|has) {another} (ended up|been (put|left|placed|set)|landed|wound up|fallen|gone|stayed) second[({support}|{related})]
        did {another} (end up|land|fall|get (put|left|placed)|make it|stay|go|roll) second[({support}|{related})]
        i (think|believe|guess|reckon|assume|bet|suspect) {another} is second[({so}|{color})] (is it|am i right|can you (check|confirm)|is that so)
        i (left|put) {another} second[{placed}] (didn't i|did i|is it (still|) there|right)
        (double check|check|make sure|verify|see) (for me|) (that|if|whether) {another} is (actually|really|still|) second[{so}]
        would i be (right|correct) (in saying|to think|if i said) (that|) {another} is second[({so}|{color})]
        is it (fair|accurate|safe|right) to say (that|) {another} is second[({so}|{color})]
        would i find {another} second[({support}|{related})]
        {another} (it is|is it|she is) second[({so}|{color})] (yes|no|or no|or what)
        is {another} (sat|stood|perched|parked|tucked|tucked away|propped|balanced|wedged|positioned|situated|located|kept) second[({support}|{related})]
        (am i|are we) (right|correct) that {another} (sits|stands|lies|is) second[{placed}]
        can {another} be (found|seen) second[{placed}]
        do you (see|have) {another} as (being|) second[({color}|{related})]
        (does|would) {another} (count|qualify|pass) as second[{color}]
        {another} (looks|seems|appears) second[{color}] (to me|) (is it|right|am i right|doesn't it)
        (is|would) {another} (happen to be|be) second[({color}|{so})] (at all|by chance|)
        (has|have) ({person}|somebody[(he|she|i|anyone|someone)]) got second[anchor[({a_kind} holding[in (his|her|my|their) (hand|hands|grip)]|(a|) {garment} wearing[on])]]
        does ({person}|somebody[(he|she|anyone|someone)]) second[anchor[(holding[(hold|carry)] ({a_kind}|{another})|wearing[wear] (a|) {garment})]]
        is {person} second[anchor[wearing[in] (a|) {garment}]]
        is {another} second[anchor[held[in] ($my_hand|somebody[(someone's|anyone's|somebody's)] held[hand])]]
        is {another} second[anchor[held[in] the name[(man|woman|person|guy|lady)'s] held[(hand|hands)]]]
        is {another} (any|much|a bit|) second[anchor[(larger[(bigger|larger|taller) than]|smaller[(smaller|shorter) than]) {another}]]
        (does|do) {another} (look|seem|appear) second[anchor[(larger[(bigger|larger|taller) than]|smaller[(smaller|shorter) than]) {another}]]
        is {another} (somewhere|anywhere|) second[anchor[between[(in between|between|halfway between|sandwiched between)] {another} and[and] {another}]]
        is {another} second[{support}] (or somewhere else|or elsewhere|like it should be|like i asked|where i left it)
        $this (wouldn't be|isn't|happens to be|would be|must be) second[(a|the|my) {noun}] (would it|is it|right|by any chance)
        (am i right that|i think|i take it|i guess) $this is second[(a|the|my) {noun}] (is it|right|correct|yes)
    """,
    Intent.ALL: """
        (are all (of|) the {kinds}|is every {kind}|is somebody[everyone]) second[unchecked[$quality]]
        (is it true that|would you say|do you know if) (every one|each one|each|all) of the {kinds} (is|are) second[({color}|{so})]
        are the {kinds} (every one of them|all of them|without exception|each) second[({color}|{so})]
        (have|did) (all|both) (of|) the {kinds} (been put|been left|end up|go|ended up) second[{support}]
        (all|both) (the|) {kinds} (are|) second[({color}|{support})] (right|correct|yes or no|aren't they)
        (do|does) (all the {kinds}|every {kind}|each {kind}) (sit|stand|lie|look) second[({support}|{color})]
        is (every last|each and every|every one of the) {kind} second[({color}|{so})]
        is somebody[(everyone|everybody)] second[anchor[(wearing[wearing] (a|) {garment}|holding[holding] {a_kind})]]
    """,
    Intent.MORE: """
        (have we got|do you count|can you see|would you say there are|is it true there are) (more[more]|fewer[(fewer|less)]) {kinds} (here|) than second[{kinds}]
        (more[more]|fewer[fewer]) {kinds} than second[{kinds}] (yes or no|right|here|)
        (are|do) {kinds} more[(more numerous than|outnumber|more common than)] second[{kinds}] (here|$scene|)
        is there (an|the) equal[(equal|same)] (number|amount) of {kinds} (and|as) second[{kinds}]
        are there equal[just as many] {kinds} as (there are|) second[{kinds}]
    """,
    Intent.NAME: """
        (what|wat) (is|be) $this (supposed|meant) to be
        (no idea|i don't know|i can't work out|i haven't got a clue|beats me) what {the_thing} {is} (do you|can you tell me|any idea|you)
        (any|got any) (idea|clue|guesses|ideas) what {the_thing} (is|might be|could be)
        (got|have you got|is there|do you have) a (name|word|label) for {the_thing}
        {the_thing} (what is (it|that)|goes by what name|has what name|is what exactly|what do (you|they) call it)
        (how|what) (is|do you say) {the_thing} (called|in english|named)
        (id|label|name|identify) {the_thing} (for me|would you|if you can|)
        (help me|can you help me|i am trying to) (identify|recognise|name|place|figure out) {the_thing}
        what (have we|have i) (got|) that[(here|there)]
        what (sort|kind|type) of (a|) thing[(thing|object|item|contraption)] (is|would be) $this
        (enlighten me|humor me|go on|remind me|educate me) what {is} {the_thing}
        what is (my finger|he|she) that[(aimed at|pointing to|pointed at|on)]
        what (thing[(object|item|thing)]|) (do|did) i (just|) that[(point (at|to|out)|indicate|gesture (at|towards))]
        (which|what) thing[(object|item|thing)] (has|caught) that[my (attention|eye)]
        (follow|look where) my (finger|gaze|arm) (and tell me|) what is that[(there|that)]
        (which|what) (thing[(one|object|item|thing)]|of the thing[(things|objects|items)]|of that[(these|those)]) ({support}|here|) (is|looks|would be) the {size} (of all|one|of the lot|)
        (which|what) (thing[(one|object|item|thing)]|{noun}) (is|sits|stands|lies) anchor[(nearest[(closest|nearest) to]|farthest[(farthest|furthest) from]) {another}]
        (what|which thing[(one|object|thing)]) (is|sits|stands|comes) anchor[between[(in|) between] {another} and[and] {another}]
        (name|identify|tell me|what is) the rank[(second|third|first|fourth)] thing[(thing|object|item|one)] (@left[from the left]|@right[from the right])
        (which|what) is (large[(bigger|larger|taller)]|small[(smaller|shorter)]) (of the two|) {another} or[or] {another}
        (out of|between|of) the {noun} or[and] the {noun} which (one|) is (the|) (large[(bigger|larger|taller|biggest)]|small[(smaller|smallest)]|@front[(closer|nearer)])
        (the {noun} or[or] the {noun}) which (one|) is (large[(bigger|larger|taller)]|small[smaller]|@front[(closer|nearer)])
        (what|which thing[thing]) anchor[(does|is) {another} (bearing[(sit|stand|rest|lie|resting|lying) on]|containing[(sit|sitting|lie|lying) in])]
    """,
    Intent.LIST: """
        what is (anchor[(behind[behind]|next[(next to|beside)]) somebody[me]]|unchecked[(behind you|outside|upstairs|in the $room|missing|new)])
        (run|walk|talk|take) me through (what is|thing[everything]|the thing[(things|items|stuff)]) ({support}|{placed})
        (give me|i want|i would like|can i (get|have)) (a rundown|an inventory|a list|an overview|a summary|the list) of (what is|thing[everything]|the thing[(things|items|objects)]) ({support}|{placed}|here)
        (inventory|itemize|catalogue|describe|rattle off|call out|reel off) (what is|thing[everything]|the thing[(things|items|objects)]|all thing[(items|objects)]) ({support}|{placed})
        what (has been|was|got|have i|have we|did someone) (left|put|placed|dumped|dropped|stored) ({support}|{placed})
        what (all|exactly|stuff|kind of stuff|sort of things) (is|are|do we have|have we got) (sitting|lying|) ({support}|{placed})
        what (would|will|do|can) i (find|see) ({support}|{placed})
        what is (that|all that|all this|the) thing[stuff] {support}
        (thing[(things|items|objects|stuff)]|thing[everything]) {support} (what are they|list them|name them|please list)
        {support} (is what|there is what|has what|what have we got|what is there)
        (i am curious|i want to know|i wonder|i can't see|no idea) what is (hiding|lying|sitting|) {support}
        what (has|have) (fallen|rolled|ended up|landed|dropped) {support}
        what anchor[(has|have) ({person}|somebody[(he|she|i)]) (got|) held[in (his|her|my|their) (hand|hands)]]
        what anchor[(has|does) ({person}|somebody[(he|she)]) worn[(got on|have on)]]
        what is (that|it|the thing) anchor[({person} is|$anyone_is) held[$holding]]
        what is anchor[held[in] the name[(man|woman|person|guy|lady|girl|boy)'s] held[(unchecked[(left|right)]|||||) (hand|hands)]]
        what is anchor[worn[on] (somebody[(my|his|her)]|the name[(man|woman|person)'s]) worn[(head|wrist|face|feet)]]
        what is (being|) anchor[held[(held|carried) by] {person}]
        what (clothes|clothing) anchor[(is {person}|$is_anyone) worn[wearing]]
        (describe|tell me about|what is in) (the|this) (scene|picture|view|image|photo)
        (what is|what have we got) (in front of you|in view|in sight|around here|around)
    """,
    Intent.LOCATE: """
        where is {the} unchecked[(relative to|in relation to|compared to|with respect to) {another}]
        (help me|can you help me|please help me) (find|locate|look for) (my|our) {kind}
        (point|nod) (at|to|out) {the_named}
        where is the {kind} anchor[-[with] (a|the) {noun} (next[(next to|beside)]|behind[behind]|front[in front of]) -[it]]
        (any idea|any clue|do you know|no idea) where {the_named} (has got to|went|is hiding|disappeared to|wandered off to|could be|lives)
        (i have|i've) (mislaid|lost track of|been hunting for|been looking everywhere for) {the_named} (can you (help|see it)|any idea|)
        {the_named} (has gone missing|is missing|has vanished|went missing) (can you find it|where is it|help me look|any idea where)
        (help me|give me a hand|i need help) (find|finding|to find|locating|look for|track down) {the_named}
        (location|position|whereabouts) of {the_named}
        (where|whereabouts|where abouts) {the_named} (is|at|be|)
        {the_named} (where|whereabouts|where at|location|is located where|where can i find it)
        (which|what) (one|of these|of those|of them) (would be|might be|do you think is) {the_named}
        (can you|could you|please|) (point me (to|at|towards)|steer me to|tell me the way to) {the_named}
        (scan|search|check) (the room|around|the $view) (and find|to find|and locate) {the_named}
        (get|give me) (a fix on|the position of|the location of|the coordinates of) {the_named}
        (where|in which place|in what spot) (has|did) (someone|he|she|somebody) (put|leave|left|stash|hide|hidden|set down) {the_named}
        (i want|i need|i'd like) to (find|locate|know the location of) {the_named}
        (do you|can you) see where {the} (is|went|ended up)
        where (is|has) it[it] (now|gone|got to|gone now|at)
        (and|so|okay) where (exactly|) (is|would) (it[it]|that[that]) (be|)
        (on|at) (which|what) side (of me|of you|of the $view|) is {the}
        (find|show me|locate|point out|pick out) (every|each|all|all of the|both) {some}
    """,
    Intent.COUNT: """
        how many unchecked[(different|) (kinds|types|sorts|brands|colors|colours) of] {nouns} (are there|do you see) {where}
        (what is|give me|i need|can i get|i would like) (the|a) {noun} (count|total|tally)
        (do|run|take) a (count|tally|quick count|headcount) (of|on) (the|) {some}
        {kinds} {where} (how many|count|count them|what is the (count|total|number)|number of them)
        how (much|many) {kinds} (is|there is|are there|there are|have|you see|we got|is there) {where}
        (number|count|amount|quantity|total) of {kinds} {where}
        (what|which) (number|amount|quantity) of {kinds} (is|are|do you see|can you see) {where}
        i (lost count|can't count|have lost track|need a number) how many {kinds} (are there|are|is that) {where}
        (tot up|count off|number|count out|reckon up|enumerate how many) (the|) {some}
        how many {kinds} (have been|were|got) (left|put|placed|set out|laid out|dropped) {placed}
        how many {kinds} (am i|are we|are you) (looking at|dealing with|seeing|working with)
        how many {kinds} (does|do) (the|this) $view (have|show|contain)
        how many {kinds} (show up|appear|remain|exist|sit|stand|lie) ({placed}|$scene|here)
        how many {kinds} (would i find|do you make it|do you get|can be made out) {where}
        how many of (the|that[these]|that[those]) {kinds} (happen to be|look|would you call|are colored) {color}
        not[(not counting|apart from|excluding|ignoring|leaving out|besides|other than|aside from)] denied[{another}] how many {kinds} are (there|{placed})
        how many {kinds} (are there|do you see) (if you|when you|) not[(leave out|ignore|exclude|skip|don't count)] denied[{another}]
        (count|add up|total) (the|) {kinds} and[(and|plus|together with)] (the|) {kinds} (together|combined|)
        how many name[(people|persons|folks|humans)] (are|do you see|can you see|have we got) (here|in the room|with me|around|present|$scene)
    """,
    Intent.COLOR: """
        i (can't|cannot) (tell|see|decide) (if|whether) {the} {is} -[{color} or {color}]
        what $color (are|is) the {kinds} {support}
        {the} (has|is|comes in) (what|which) ($color|shade|hue)
        (which|what) $color (has|have|got|is having) {the}
        (how|what) is the $color (of|from|for) {the}
        ($color|shade|hue) (of|on|check on) {the}
        the {noun} $color (is what|please|)
        i (can't|cannot) (tell|make out|see|distinguish) (colors|colours|the $color) (so|) what (is the $color of|$color is) {the}
        (what|which) $color (would you say|do you reckon|do you think|would you guess) {the} (is|might be)
        (name|give me|describe|specify) (the|) ($color|hue|shade|coloring|colouring|tint|tone) of {the}
        (what|which) $color (did they paint|is the paint on|was used for|are we talking for|do you see on|do you get for) {the}
        (in|of) (what|which) $color {is} {the}
        (and|so|okay|now) (what about|how about|) it[its] $color
        what $color anchor[(is {person}|$is_anyone) worn[wearing]]
        what $color is the thing[(thing|object|item|one)] anchor[(({person} is|$anyone_is) held[$holding]|held[in] $my_hand)]
        what $color (is|are) anchor[somebody[(his|her)]] name[(shirt|top|jacket|hat|trousers|shoes|sweater|jeans|dress)]
    """,
    Intent.SAME_COLOR: """
        does {the} share (its|the|a) $color with second[{another}]
        (do|would) {another} and second[{another}] (go together|match up|agree|come) in (the same|) $color
        (color|colour) wise (is|does) {another} (the same as|match|like) second[{another}]
        {another} and second[{another}] (same $color|are they the same $color|do they match|do the (colors|colours) match) (or not|)
        (is|does) {owners} $color (match|the same as|equal|identical to) (that of|) second[{another}]
        would you say {another} (matches|has the same (shade|$color) as|is the same (shade|hue) as) second[{another}]
        (same|identical|matching) $color {another} and second[{another}]
        (are|do) {another} and second[{another}] (come in|have|painted|) (two|) not[different] (colors|colours|shades)
    """,
    Intent.VERIFY: """
        (is|was) {the_named} (the one|the thing|what) i (just|) (pointed (at|to)|indicated|am indicating|was looking at)
        (have i got|is) my finger (on|aimed at|pointing to) {the_named}
        (do i have|have i got) the right (one|thing) (i am trying to point at|i mean) {the_named}
        (does it look like|would you say|do you think|can you tell if) i am $aiming {the_named}
        i am trying to point (at|to) {the_named} (am i|is that right|did i get it)
    """,
    Intent.COMMAND: """
        $order verb[(look at|turn to|go to|face|watch|move to)] {the}
        $order verb[(push|pull|slide|roll|move|shift|nudge|drag|kick)] {one} second[{destination}]
        $order verb[(put|set|lay)] (it[(it|them)]|$this) verb[(down|back|away)]
        (be a (pal|sport|love|star|good robot) and|do us a favor and|if you would be so kind|if it is no trouble|when you get a (sec|minute|moment)|whenever you are ready|while you are there|while you are up) verb[($fetch -[me]|$handle)] {the}
        (i am|my hands are) (busy|full|stuck here|tied up|covered in flour|too tired) (so|) ($can_you|please|) verb[($fetch -[me]|$handle)] {the}
        i (can't|cannot) (reach|get to|get up) ($can_you|please|so) verb[$fetch] (me|) {the}
        i (can't|cannot) reach {the_named} ($can_you|please) verb[(get|pass|bring|hand|fetch|grab)] (it|it for me|it to me|it here)
        (it would be (great|nice|lovely|helpful)|i would (appreciate it|be grateful|love it)|it would help) if you (could|would) verb[($fetch -[me]|$handle)] {the}
        (how about you|why not|maybe you could|perhaps you can|you should|you need to|you have to|you might want to|feel free to|your job is to|you had better) verb[($fetch -[me]|$handle)] {the}
        (mind|fancy|how about|any chance of you|what about) verb[(bringing -[me]|passing -[me]|handing -[me]|fetching|grabbing|picking up|getting -[me])] {the}
        (go|run|pop over|head over|nip over|come) (and|) verb[(get|fetch|grab|bring|collect|pick up)] (me|) {the}
        verb[(chuck|sling|slide|send|throw|toss|reach|bung)] (me|us) {the}
        verb[(bring|pass|hand|send|slide|get)] {one} (my way|this way|to me please|back to me|across|up here|back here)
        {the_named} verb[(bring|fetch|get|grab|take|pass|move|hold|lift|open|close|wash)] it (here|to me|for me|please|now|)
        {the_named} verb[pick] it verb[up]
        {the_named} verb[$put] it second[{destination}]
        {another} (needs to|has to|should|must|ought to|can) verb[go] second[{destination}]
        i (want|need|would like) {another} verb[(put|moved|placed)] second[{destination}]
        (let's|we need to|we should|time to|i need you to) verb[(get|put|move)] {another} second[{destination}]
        verb[(pop|plonk|stash|stow|tuck|chuck|bung|deposit|relocate|shift|transfer|return|shove|park|file|pack|line up)] {one} second[{destination}]
        verb[(put|set|place|lay)] {one} (down|back|right|carefully|gently|neatly|over) second[{destination}]
        second[{destination}] (please|) verb[(put|place|set)] {another}
        verb[(put|place|move|set|drop)] ($this|it[it]|$this thing[one]) second[(that[(there|over there|here|down there)]|{destination})]
        verb[(give|hand|pass|bring|take|offer|show)] {one} to second[({person}|somebody[(him|her|them)])]
        verb[(give|hand|pass|bring)] second[({person}|somebody[(him|her)])] {another}
        verb[(snag|seize|nab|scoop up|snatch|hoist|secure|obtain|acquire|procure|gather|gather up|round up)] {the}
        verb[(bin|trash|dump|ditch|dispose of|chuck out|toss out|clear away|tidy away|pack up|put aside)] {the}
        verb[(unlock|lock|uncap|refill|top up|heat up|warm up|microwave|dust|scrub|sweep up|mop up|unfold|unpack|unwrap|crush|spin|twist|wiggle|poke|prod|weigh|photograph|examine|check on|guard)] {the}
        (please|) not[(don't|do not)] (even|ever|you dare|try to|go and|) verb[(touch|move|grab|take|lift|open|drop|spill|break|bump|knock over|pick up|throw away|disturb)] {the} ($warning|)
        (under no circumstances|on no account|whatever happens) not[(don't|do not|never)] verb[(touch|move|take)] {the}
        (i|we) not[(don't|do not)] want you (to|) verb[(touch|touching|move|moving|take|open)] {the}
        you are not[not] (allowed|supposed|permitted) to verb[(touch|move|take|open|use)] {the}
        (i would rather you|it is better if you|best) not[(didn't|don't|not)] verb[(touch|move|take|open)] {the}
        not[no] verb[(touching|moving|grabbing|opening)] {the}
        {the_named} not[(don't|do not)] verb[(touch|move|take|drop)] it
        (keep your|) not[(hands|paws)] verb[off] {the}
        verb[(leave|let)] {one} verb[(alone|be)]
        (i really|i just|i am going to|i'll|we) want[need] {the_named} (over here|here|now|please|for this|)
        (could|can|might|may) i (trouble|bother) you want[for] {the_named}
        (could|can|may) (i|we) (possibly|just|maybe|) want[(have|get|borrow|grab|use)] {the} (please|for a (second|moment|minute)|)
        verb[$fetch] (me|) (whichever|whatever) {kind} is ({placed}|{color}|the {size})
        verb[$fetch] (me|) (whatever|what) (is {support}|$i_am $aimed)
        verb[($fetch -[me]|take|clear|pick up|remove)] (thing[everything]|all the {kinds}) ({support}|) not[(except|but|apart from|other than|except for|but not)] denied[{another}]
        verb[$fetch] (me|) the other[other] (thing[one]|{noun}) (instead|too|as well|)
        (yes|okay|good|great|right|now|then) verb[(bring|fetch|get|give|hand|pass)] it[it] (here|to me|over|)
    """,
    Intent.DISTANCE: """
        (roughly|about|approximately|exactly|just) how (far|far away|far off|distant|close) (is|would you say is) {the}
        how (far|many (meters|metres)|much distance) (is it|do i have to go|would you have to (go|reach|travel)|is there) (to|to get to|to reach) {the}
        (estimate|measure|work out|gauge|give me|calculate) (the distance to|the range to|how far it is to) {the}
        {the} (is how far (away|)|how far (away|) is it|how far|distance|is at what distance)
        (range|distance) (to|of) {the}
        how (much (space|room|distance)|big a gap|many (centimeters|metres)) (is there|is|lies) between {another} and second[{another}]
        how far (do you think|would you say|do you reckon) {another} is (from (you|here)|away|from second[({another}|somebody[me])])
    """,
    Intent.SIZE: """
        (roughly|about|approximately|exactly|just) how (big|large|tall|wide|long|high) (is|would you say is) {the}
        how (big|large|tall|wide|long) (do you think|would you say|do you reckon) {the} is
        (estimate|give me|work out|gauge|i need) the (size|height|width|length|dimensions|measurements) of {the}
        {the} (how (big|tall|wide|long) is it|is how (big|tall|wide|long)|what size is it|measures what)
        (size|height|width|length|dimensions) of {the}
        (what does {the} measure|how many (centimeters|meters|cm) (tall|wide|long|high) is {the}|what is {owners} (size|height|width|length))
    """,
    Intent.OPEN: """
        (read|read me|read out|read aloud) {one} ({support}|)
        what is (going on|happening) (here|over there|in (the|this) $view)
        (can|could) you (read|make out|decipher) (what is (written|printed) on|the (writing|print|words|text|label|title|brand|numbers) (on|of)|what it says on) {the}
        (is there|do you see|can you see) (any|some) (writing|text|logo|label|damage|dirt|stain|cracks|marks|rust|mould) on {the}
        (has|have) {one} been (opened|washed|used|emptied|eaten|peeled|cut|made|switched (on|off)|turned (on|off)|left (on|open)|filled|cleaned)
        (did (i|we|someone)|have i) (leave|left) {one} (on|open|running|switched on|unlocked)
        (does|do) {one} (need|want) (washing|cleaning|a wash|watering|refilling|emptying|ironing)
        (does|do) {one} (look|seem|appear) (to be|like it is|) ($state|worn out|off|bruised|mouldy|crumpled|in good shape|intact)
        (what|which) (material|fabric|metal|wood|stuff) (is {one} (made of|made from|built from|)|did they use for {one}|makes up {one})
        is {one} (a|) ($material|wooden|metallic) (one|or $material|)
        is {one} (on|off|on or off|open or (closed|shut)|full or empty|clean or dirty|up or down|lit up|in use|occupied|made|right side up|face (up|down))
        (who|which company|what company) (makes|manufactures|is the maker of|is the author of|wrote) {the}
        (what|which) (brand|flavour|flavor|variety|species|breed|style|genre|make) of {noun} is $this
        (what|which) (channel|page|program|app|website|show|game) is (on|open on|showing on|playing on) {the}
        (what|which) (words|letters|digits|numbers|symbols|message|name|date|price|time) (is|are|appears|can you (see|read)) (written|printed|shown|) on {the}
        (describe|tell me) (the (condition|state|texture|pattern|shape) of {the}|what {the} looks like)
        what (shape|form|pattern|design) (does {one} have|has {one} got|would you call {one})
        (how|what) (do i|do you|would i|does one) (use|open|operate|do with) {one}
        what is (the (purpose|function|use|point) of {the}|{one} good for)
        (is|are) ({person}|somebody[(he|she|they|i)]) (sitting|standing|seated|awake|sleeping|laughing|smiling|running|kneeling|bending over|reading|cooking|working|looking at (me|you|the camera)|a man or a woman)
        what (is|are) ({person}|somebody[(he|she|they)]) (up to|busy with|working on|doing (there|now|right now))
        (how does ({person}|somebody[(he|she)]) (look|seem)|what (expression|mood|pose|posture) (does|is) {person} (have|in))
        (is|are) the name[(light|lights|lamp|tv|screen|monitor|stove|oven|tap|laptop|computer|fan)] (on|off|switched on|turned off|still on)
        is the name[(door|window|drawer|fridge|lid|laptop|curtain|cupboard|box|book)] (open|closed|shut|ajar|still open)
    """,
    Intent.UNKNOWABLE: """
        (can|could|does|should|will) {one} (go|fit) {support}
        is it (cold|hot|warm|noisy|quiet|stuffy) (in here|here|today)
        (what|how much) (did (i|we|you|he)|would i|do i have to) (pay|spend) (for|on) {the}
        how much (would|will|could) {the} (sell for|fetch|cost|set me back|weigh)
        (is|was) {one} (a (gift|present|bargain|fake|genuine one)|on sale|worth (it|much|buying|anything)|second hand|under warranty|insured|borrowed)
        (who|which of us) (was the last to (use|touch|move)|last (used|touched|had)|is the owner of|brought|gave me|dropped|spilled|ordered|paid for|will use|needs) {the}
        when (was|were|did|does|is|will) {one} (made|bought|last (used|washed|cleaned|moved)|expire|arrive|go off|put there|due|run out)
        how (many (calories|grams|kilos|pounds|watts|pages|years)|much (sugar|caffeine|battery|charge|power|salt)) (is|are|does) (in|left in|) {one} (have|weigh|contain|)
        (is|are) {one} (safe to (eat|drink|touch|use)|gluten free|vegan|organic|microwave safe|too (heavy|hot) (for me|to (lift|touch|drink))|still (warm|hot|cold|fresh)|past its date|comfortable|loud|sweet|spicy)
        (does|do|will|would) {one} (taste (nice|good|sweet|off)|smell (bad|nice|off)|still work|float|hurt|last|hold my weight|go with my outfit|have (wifi|bluetooth|batteries))
        (why|how come|how) (did|has|was) {one} (end up|get|been|put|left|fall|break) ({support}|here|there|)
        (what|where) (was|were) (here|there|{support}|{one}) (before|earlier|yesterday|last time|an hour ago|when i left)
        (what|who) (will be|is going to be) ({support}|here) (tomorrow|later|tonight|next)
        (do i|does he|does she|would she|will my mom) (like|want|need|prefer|own) {the}
        (what is|do you know) (the|) (serial number|wifi password|pin|combination|phone number|battery level|weight|price) (of|for) {the}
        (what is|do you know|tell me) somebody[(his|her|their)] (name|age|job|address|birthday|phone number)
        (where does ({person}|he|she) (live|work|come from)|what does ({person}|he|she) (want|do for a living|think|earn)|why is ({person}|he|she) (here|pointing|sad))
    """,
    Intent.REPLY: """
        ({color}|{size})
        (no no|nah|not quite|close but no|almost|wrong|oops|my bad|hmm no|uh uh) ({the_one}|{the_named}|the other[other] thing[one])
        (no|) (i was|i am) (after|on about|pointing at|talking about|thinking of) ({the_one}|the other[other] thing[one])
        (no|) (try|go for|choose) (the other[(other|next)] thing[one]|other[another] thing[one]|a other[different] thing[one]) (instead|)
        (no|nope|) other[(still|) not (that one|that|it|the right one|this one)] (either|try again|keep looking|)
        (no|) (you have|you've|you) (got|picked|chose) the other[wrong] (thing[one]|{noun})
        (no|) (that is|it is|this is) other[(not|still not) the (one|right one)] (i (mean|meant|want|wanted)|)
        (no|) (i meant|i wanted) (a other[different]|the other[other]|other[another]) thing[one]
        (no|) (thing[something] other[else]|other[next] thing[one]|other[next]|other[other] thing[one]|other[another])
        (no|) the (thing[one]|{noun}) (just|right|directly|) anchor[(next[(beside|next to|near|by)]|behind[behind]|front[in front of]|left[left of]|right[right of]|under[underneath]|below[below]|above[above]) it[(it|that|that one)]]
        (no|) the (thing[one]|{noun}) anchor[(to|on) it[its] (left[left]|right[right])]
        (no|) the other[other] (thing[one]|{noun}) ({placed}|)
        (no|) (more|further|a bit more|farther) (@left[(to the|) left]|@right[(to the|) right]|@back[back])
        (the|) ({color}|{size}) (thing[one]|) (obviously|of course|please|i guess|then|thanks)
        (and|what about|how about|now do|same question for|and how about) (the|) ({color} thing[(one|ones)]|{kinds}|the {kind})
        (no|no|just|right|) (that[(there|here|over there|right here)]|{destination}) (instead|please||)
        (either|any|whichever) any[(one|of them)] (is fine|will do|works|)
    """,
    Intent.CONFIRM: """
        (yes|yeah|yep|aye|yup) (that[that] is (right|correct|it exactly|the very one)|exactly|indeed|please do|the very same|you got it|spot on|perfect)
        (bingo|spot on|precisely|affirmative|absolutely|indeed|that[that] one yes|that[that] very one|you got it|right that[that] one|mhm|yes yes)
        (yes|yeah) (that[that] is|it is) (the one|what) i (was (after|pointing at|talking about)|had in mind|asked for|wanted)
    """,
    Intent.DENY: "(negative|not quite|no it is not|no that is (wrong|not right)|incorrect|nope wrong|no i don't|no sorry|neither of those)",
    Intent.TEACH: """
        (from now on|for future reference|just so you know|for the record|fyi|keep in mind) (this|that) is (my|our) {taught}
        (i want you to|you should|please|can you) (remember|know|learn|note) (that|) (this|that) is (my|the|our) {taught}
        (meet|say hello to|let me introduce|here is|what i am holding is|the thing i am pointing at is) (my|our) {taught}
        (name|label|tag) (this|that) (one|thing|) (as|) (my|the|) {taught}
        (this|that) (thing|one|object) (here|there|over there|) is (my|our|what (i|we) call the) {taught}
    """,
    Intent.FORGET: """
        (you (don't|do not) need to|no need to|you no longer have to) remember (the|my) {taught} (any more|anymore|)
        (drop|clear|wipe|scrub) (the|my) {taught} from (your|) (memory|list of things)
        (i want you to|you should|go ahead and|just) forget (about|) (the|my|our) {taught}
    """,
    Intent.UNSUPPORTED: """
        (i think|i guess|apparently|looks like|i noticed|i know) {the_named} is ({color}|{placed}|gone|missing a piece)
        (i|we|he|she) (just|already|) (put|left|placed|moved|found|took|brought|picked up|grabbed) {the_named} ({support}|) (earlier|yesterday|myself|)
        (i will|i'll|i am going to|let me|i can) (get|grab|take|fetch|move|wash|put away) {the_named} (myself|later|in a minute|)
        (thanks|thank you|cheers|well done|good job) for (bringing|finding|getting|moving) {the_named}
        i (like|prefer|love|hate|don't like) (the {color} one|{the_named}|that one) (better|more|best|a lot|)
        (we are out of|we need to buy|i should get more|remember to buy|we ran out of|i am allergic to) {nouns}
        (where|how) (can|do) i (buy|order|sell|recycle|repair|make) (a|some) {noun}
        (what is a {noun}|(who invented|how do they make|how do you spell) {nouns}) (in general|anyway|in french|in spanish|)
        (are|do|can) {nouns} (healthy|good for you|float|grow on trees|go bad|expensive these days|be recycled)
        (put|get|take|bring|give|hold|pick|move|pass|hand) (it in writing|a life|a hike|it a rest|your horses|up the pace|me a break|the time|me some space|over it|me up at $number|me through to {word})
        (how are you|are you (there|listening|awake|okay|a robot|on)|can you (hear|see) me|what are you (doing|looking at|called)|where are you|who are you) (today|now|)
    """,
}
