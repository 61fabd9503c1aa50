"""The words that people use for each part of a request, in the notation of `patterns`."""

# A pattern cannot be wrapped, since each line is one alternative.
# ruff: noqa: E501

from eqamx_ros.core.terms import Perspective
from eqamx_ros.sim.phrasing import names

RULES = {
    "color": "(color|colour)",
    "thing": "(thing|thing|thing|object|object|item|(thing|thingy|stuff|gadget|thingamajig))",
    "things": "(things|things|objects|objects|items)",
    "that": "(that|this)",
    "aiming": """
        pointing (at|to)
        pointing (at|at|to|towards|toward|out|my finger at|(right|straight|directly) at|in the direction of)
        (pointing|looking) at
        (looking|looking|staring|gazing|glancing|gesturing|aiming|nodding|waving|peering|motioning) (at|at|at|towards)
        (indicating|showing you|showing|referring to|touching|reaching for|tapping)
        (pointing at|looking at|(focusing on|singling out|trying to show you|aimed at|facing|eyeing))
    """,
    "this": "that[$that]",
    "aimed": "that[$aiming]",
    "my_hand": "somebody[(my|my|my|his|her|their) (unchecked[(left|right)]||||||||||||) (hand|hand|hand|hands|palm)]",
    "is_anyone": "(am somebody[i]|am somebody[i]|is somebody[(he|she|he|she|anyone|anybody|someone|somebody)]|are somebody[they])",
    "anyone_is": "(somebody[i] am|somebody[(he|she)] is|somebody[(they|we)] are)",
    "holding": "(holding|holding|holding|holding|(carrying|gripping|grasping|holding up|clutching|lifting|holding on to|picking up))",
    "wearing": "(wearing|wearing|wearing|dressed in)",
    "liquid": "(water|coffee|tea|milk|juice|wine|beer|soup|liquid|sugar|oil|ink)",
    "somebody": """
        (he|she|the person|the man|the woman|the speaker|this person|that guy|my finger|my hand)
        (he|she|the (user|human|lady|girl|boy|guy|kid|person in the $view)|my (arm|gaze|friend|index finger)|(his|her) (hand|finger))
    """,
    "i_am": "(i am|i am|i am|i am|i was|$somebody is)",
    "am_i": "(am i|am i|am i|am i|(was i|are they)|is $somebody)",
    "can_you": "(can you|can you|could you|would you|will you|are you able to|do you think you could|would you be able to|can you please)",
    "tell": """
        ($can_you|$can_you|please|) (tell me|tell me|tell us|say|let me know|remind me)
        (do you|would you|you|do you happen to|does anyone|might you|would you happen to) (know|know|have any idea|remember)
        (i want to|i would like to|i need to|i'd like to|i wanna|i'd love to|i have to|i am trying to) (know|know|find out|ask|see|check|work out)
        (i wonder|i was wondering|i am curious|any idea|i forgot|i am not sure|i can't tell|guess|any (clue|guess|thoughts on))
        ($can_you|please|help me|) (check|see|work out|figure out|tell|make out|look and see|determine|establish|find out|report|specify|indicate|decide)
        (i (have no|haven't a|haven't the faintest) (idea|clue)|i (don't|do not) (know|remember)|i keep forgetting|i can't (see|remember|make out|figure out))
        (would you mind (telling me|checking|saying)|(have|take) a look and (tell me|see)|go ahead and (say|check)|let me hear|it would help to know|my question is)
    """,
    "ask": """
        ($can_you|please||) (tell me|give me|state|say|report|describe|provide|check|read out|work out|determine)
        (i (want|need|would like|forgot)|i keep forgetting|let me (hear|have|know)|do you know|i want to know|can i (get|have)|remind me of)
    """,
    "confirm": """
        ($can_you|please|) (confirm|verify|check|make sure|double check) (that|that|)
        (would you (say|agree)|do you (think|agree|reckon|believe)|is it (true|correct|right|the case) that|are you sure)
        (am i (right|correct) (that|in thinking|to say|in saying)|true or false|yes or no|does it (look|seem) (like|as if))
    """,
    "tag": "(right|right|correct|isn't it|is it|am i right|is that (right|correct|so|true)|yes or no|true or false|or not|or am i wrong)",
    "please": "($can_you|$can_you|please|(i (need|want|would like) you to|go ahead and|let's)|try to|help me|||||)",
    "if": "(if|if|whether|(whether|whether or not))",
    "see": "(see|see|see|see|spot|find|detect|notice|(make out|observe|recognize|identify|perceive))",
    "seen": "(visible|visible|present|seen|found|shown|(in view|in sight|showing|available|pictured|displayed|to be seen|observed|detected))",
    "surface": f"(table|table|desk|({'|'.join(names.SURFACES)}))",
    "furniture": f"($surface|$surface|({'|'.join(names.FURNITURE)}))",
    "sort": f"(({'|'.join(names.MODIFIERS)})|($shade||) (white|black|brown|gray|blue|red|green|yellow)|(big|small|little|large|long|other|same|whole|messy|side|wooden))",
    "view": "(picture|image|photo|scene|scene|room|room|(frame|view|shot|video|photograph|area|space|camera feed|given image)|(picture|room))",
    "resting": "(lying|sitting|standing|placed|located|(kept|stacked|hanging|hung|mounted|stuck|resting|laying|arranged|piled|stored|put|fixed|parked|leaning|lined up|scattered|positioned|situated|attached))",
    # Each of these only says to look at what is in view.
    "scene": """
        in (the|the|the|this|this|my) $view
        (in (the|this) $view|in front of (me|you|us)|in (view|sight|your view|the camera)|on (screen|camera))
        (in (the|this) $view|(on|at|within) (the|this) $view|in this $room)
    """,
    "room": "(kitchen|office|living room|bedroom|bathroom|lab|garage|hallway|classroom|workshop|garden|basement)",
    "around": """
        $scene
        $scene
        (here|in here|around|around here|over there|over here|anywhere|somewhere|nearby|there|out there|(lying around|close by|about))
        ((anywhere|somewhere|here) $scene|$scene (anywhere|somewhere|here|there))
    """,
    "part": f"({'|'.join(names.PARTS)})",
    # What people add after a name, and no program can check.
    "aside": """
        with (the|a|) ($sort|) $part
        with (the|a|no|) ($part|writing|stripes|spots|dots|a crack|a pattern|my name|text|flowers|a picture|a stain|a hole) on (it|it|the side)
        (that|which|||) (i|you|we|he|she|my (wife|son|friend)) (bought|was (using|reading|drinking from)|just (used|had|put down)|brought|got (yesterday|today)|use|like|mentioned|$did|$did $when|(used|had|dropped|left|asked for|showed you|washed) (earlier|before|$when|last))
        (for|from) (my|the) ({word}|shop|store|party|kids|baby|dog|guests)
        (from (yesterday|earlier|before|last (night|week)|this morning|$place|ikea)|that was (here|there) (before|earlier|yesterday)|made in $place)
        (that|which) (is|is|looks|are|seems|isn't|is not) ($state|$state|$look|$hidden|made of $material)
        (that|which) (says|reads|smells (of|like)|belongs to|tastes of|goes with|looks like a|is for|came with the|costs|weighs|needs) ({word}|{word}|me|$number)
        (made (of|from|out of) $material|full of ($liquid|{word})|(labelled|labeled|marked|called|named) {word}|shaped like a {word}|filled with $liquid)
        (to|i can|i could|you can|that i can) (drink|eat|read|(drink|eat) from|(write|cut|clean|play|wipe|cook|open it) with|sit on|wear)
        (in|in|from) (the|the|my) ($room|$room|(other|next) room|car|attic)
        (upstairs|downstairs|outside|next door|at home|at work|behind you|on the ceiling|in the corner|(on|at|near) the edge|facing (me|the wall|away)|upside down|on its side)
        (within|less than|more than) ($number|a|half a) (meter|metre|meters|feet|inches|centimeters) (of|from) (me|you|the {thing})
        (heavier|lighter|older|newer|cheaper|darker|cleaner|softer|hotter) than (the {thing}|that|a kilo)
        the same (size|shape|brand|height|material|weight) as (the {thing}|that)
    """,
    "state": """
        (empty|full|open|closed|clean|dirty|broken|wet|dry|ripe|fresh|hot|cold|used|folded|locked)
        (empty|full|open|closed|(half (full|empty)|rotten|cracked|sealed|unopened|damaged|torn|stained|lit|shut|cooked|frozen|plugged in|unplugged|tidy|messy|dusty|rusty|upright))
    """,
    "hidden": "(heavy|light|expensive|cheap|new|old|safe|dangerous|edible|valuable|fragile|waterproof|poisonous|healthy|tasty|mine|yours|dishwasher safe|charged|expired|spare)",
    # What may follow "is", and no program can check.
    "quality": """
        ($state|$state|$look|$hidden|made of $material)
        (sitting|standing|seated|sleeping|smiling|walking|running|eating|talking|waving|lying down|moving|switched on|turned off|upside down|in use|occupied|free|taken|stacked|peeled|working|ready|left over from $when)
    """,
    "material": "(wood|metal|glass|plastic|paper|steel|ceramic|leather|cloth|cardboard|rubber)",
    # The same before a name.
    "unseen": """
        (empty|full|open|closed|clean|dirty|broken|wet|dry|ripe|fresh|hot|cold|used|unused|rotten|cracked|sealed|unopened|half empty|locked|dusty)
        (heaviest|lightest|heavy|heavier|(most|least) (expensive|useful|recent|{word})|cheapest|newest|oldest|new|old|best|sharpest|cleanest|ripest|fullest|darkest|brightest|favorite|favourite|usual|expensive|spare|correct)
        ((anna|john|tom|mary|sarah|peter|david|grandma|dad|mum|mom|{word})'s|my (wife|son|sister|friend|boss)'s)
    """,
    # These say nothing of which thing is meant.
    "opinion": "(weird|strange|funny|odd|nice|lovely|cute|stupid|damn|ugly|particular|funny looking|bloody|silly)",
    "look": "(round|square|flat|thin|shiny|metal|plastic|wooden|fluffy|pointy|rectangular|striped|soft|sharp|transparent|circular|electronic|edible|dangerous|fragile|broken|missing|unusual)",
    "fetch": "(bring|bring|bring|give|give|hand|hand|pass|pass|fetch|get|get|grab|toss|throw|lend)",
    "handle": """
        (grab|take|get|fetch|hold|lift|bring|move|pick|pass|touch|push|grasp|use)
        (open|close|clean|wash|wipe|empty|fill|remove|drop|pull|press|shake|cut|rinse|dry|fold|flip|rotate|turn|unplug|stir|peel|squeeze|water|charge|catch|carry|collect|retrieve|release|tap|inspect|scan|sort|stack|clear|discard|recycle|hide|raise|lower|shut|tilt|straighten|slice|pour|follow|avoid|approach|watch|polish|unscrew|tighten|nudge|grip|spill|break|kick|eat)
        (pick up|pick up|pick up|put down|put away|throw away|throw out|turn (on|off|over)|switch (on|off)|lift up|clean up|tidy up|take away|hand over|bring over|plug in|hang up|set down|put back|take out|knock over|wipe down)
        (go to|go to|move to|drive to|walk to|come to|head to|look at|reach for|let go of|get rid of|take hold of|hold on to|go over to|turn to|navigate to|step on|bump into|go near)
    """,
    "put": "(put|put|put|put|place|place|move|move|set|drop|(stack|leave|slide|throw|lay|pour|stick|hang|push|toss|insert|stand|rest|pop|load|store|dump|position))",
    "carry": "(take|bring|carry|move|give|hand|pass|deliver|return|transfer|push)",
    "order": """
        ($can_you|$can_you|please||||||||)
        (please|$can_you|||||||)
        ((i (need|want|would like)|i'd like) you to|go ahead and|go (and|)|just|now|then|try to|help me|you can|kindly|quickly|carefully|gently|why don't you|be a dear and|do me a favour and|can you just|any chance you could|would you kindly|i was hoping you could|make sure you|time to|let's)
    """,
    "why": """
        (please|please|for me|for me please|now|right away|carefully|gently|slowly|quickly|will you|would you|thanks|when you (can|get a chance|have a moment)|as soon as you can|if you would|for a second)
        (so (that|) i can $verb (it|something|)|because i (need it|can't reach (it|)|am (busy|tired|thirsty))|i (need it|can't reach it|am (thirsty|hungry|cold|busy))|it is (mine|in the way|too far))
    """,
    "warning": "(it is (hot|sharp|fragile|mine|wet|dangerous|not yours)|please|okay|ever|yet|whatever you do|i am (still|) using it)",
    "greeting": """
        (hey|hi|hello|ok|okay|yo|good morning|excuse me|sorry) (robot|robot|there|buddy|computer|{word}|)
        (robot|so|and|now|well|ok|okay|alright|all right|right|um|uh|er|hmm|oh|please|but|wait|hey)
        (okay|ok|and|right|um|thanks|great|good|cool|yeah|nice|no|yes) (so|now|then|and|um|and now|next)
        (quick question|one more (thing|question)|next question|i have a question|let me ask you|by the way)
        (look|listen|let's see|hang on|hold on|just curious|tell me|thank you|help me out|sorry to bother you)
        (i|we) (just|really|) (can't see well|forgot to ask|need some help|wanted to ask|keep wondering|am lost)
        (before (i forget|we (go|start))|while you are at it|out of (curiosity|interest)|if you have a second)
        (my (friend|son|wife|colleague) (asks|wants to know)|here is (a test|another one)|last question|be honest)
        (i am (color blind|colour blind|blind|in a hurry|cooking|tidying up|new here|not sure|confused)|my eyes are (bad|tired)|it is (too dark|hard to (see|tell)))
        ((have|take) a (good|close|quick|) look (around|)|look (around|closely|here|at the $view)|(based on|according to|looking at|judging by) (the|this) $view|answer (this|briefly|in one word))
    """,
    "closing": """
        (please|please|robot|thanks|thank you|again|exactly|then|now|right now|buddy|for me|though|actually)
        (please|please robot|at the moment|by any chance|if you can|if you don't mind|real quick|today|huh)
        (do you (know|think|reckon)|would you say|in your opinion|can you (tell|help)|any idea|i wonder|i forgot)
        (mate|dude|my friend|anyway|after all|again please|precisely|quickly|for sure|this time|or what|cheers)
        (i (can't|cannot) (tell|see|remember) (from here|)|i am (just|) (curious|not sure)|as far as you can (tell|see)|take your time|just (checking|wondering)|if (possible|any))
    """,
    "correction": "(no sorry|sorry|i mean|no wait|no i mean|sorry i mean|or rather|uh no|scratch that) (the|the|)",
    "filler": "(um|uh|uh|um|er|erm|like|you know|hmm|ah|uhm|actually|just|really|kind of|well|$adverb)",
    "adverb": "(basically|honestly|possibly|even|currently|roughly|exactly|maybe|perhaps|sort of|i guess|then)",
    "side": "(side|hand side|side of the (table|table|desk|shelf|picture|image|room|screen|$surface)|of the (picture|image|photo|scene)|||)",
    "viewpoint": "(perspective|perspective|point of view|point of view|viewpoint|view|side|(angle|position|standpoint|frame of reference|vantage point|pov))",
    "lying": "(that is|which is|$resting|$resting|$resting|that is $resting|(that sits|which stands|you see|found|seen))",
    "board": "(shelf|shelf|shelf|level|row|rack|tier)",
    "just": "(just|right|directly|immediately|somewhere|slightly|a (bit|little)||||||||||||||||)",
    "shade": "(light|dark|bright|pale|deep|light|dark)",
    "number": "(two|three|four|five|six|seven|ten|twelve|twenty|a hundred|1|2|3|4|5|8|15|42)",
    "units": "(days|hours|minutes|seconds|weeks|months|inches|feet|ounces|grams|meters|letters|continents|calories|miles|dollars|points|tablespoons)",
    "place": "(france|paris|china|germany|new york|africa|australia|europe|japan|canada|italy|london|india)",
    "feature": "(country|city|planet|mountain|river|ocean|building|animal|number)",
    "topic": "($place|life|light|pasta|the internet|the moon|the world cup|einstein|{word}|{word}|{word})",
    "notion": f"(new|good|next|current|latest|best|{{word}}|||||||||) ({'|'.join(names.NOTIONS)})",
    "when": "(today|tomorrow|tonight|yesterday|(this|next|last) (week|month|year|morning)|on (monday|friday|sunday)|at $number|later|yet|soon)",
    "verb": "(get|make|change|cancel|book|pay|send|add|order|call|set|start|stop|buy|cook|learn|fix|try|use|keep|write|play|meet|bring|update|remove|apply for|talk about|think about|{word})",
    "did": "(got|made|changed|cancelled|paid|sent|added|ordered|called|started|bought|tried|used|wrote|told|heard|missed|finished|liked|needed|forgot)",
    "who": "(i|i|you|you|we|they|he|she|my (mom|boss|friend|sister|doctor|neighbor))",
    "matter": "((my|my|the|the|a|your|our|some|that) $notion|(my|the|a|) {word} ({word}||)|$topic)",
    "further": "($when|(for|to|with|about|from|on|at|of|in) $matter|(to|and) $verb $matter|(because|if|when|so|but) $who $did $matter||)",
}

COLOR_WORDS = {
    "black": "(jet black|pitch black|blackish|matte black|shiny black)",
    "white": "(off white|ivory|whitish|cream colored|cream coloured|plain white|snow white)",
    "gray": "(grey|grey|grey|silver|silver|$shade (gray|grey)|charcoal|greyish|grayish|silvery)",
    "red": "($shade red|maroon|crimson|scarlet|burgundy|reddish|wine red)",
    "orange": "($shade orange|amber|orangey|orangish|burnt orange)",
    "yellow": "($shade yellow|gold|golden|yellowish|lemon yellow|mustard yellow)",
    "green": "($shade green|$shade green|(lime|olive|mint|forest|neon) green|greenish|emerald|teal)",
    "blue": "($shade blue|$shade blue|navy|navy blue|(sky|royal|baby) blue|turquoise|cyan|bluish|aqua)",
    "purple": "($shade purple|violet|lilac|lavender|mauve|purplish|indigo)",
    "pink": "($shade pink|hot pink|magenta|fuchsia|pinkish|salmon pink)",
    "brown": "($shade brown|beige|beige|tan|brownish|khaki|bronze|chocolate brown)",
}
SIZE_WORDS = {
    "small": "(small|small|small|little|little|tiny|smaller|smallest|smallest|(short|shorter|shortest|tiniest|mini|littlest|small sized|really small))",
    "large": "(large|large|big|big|bigger|biggest|larger|largest|(huge|giant|massive|great big|large sized|long|longest|longer)|(tall|taller|tallest))",
}

# Before the noun, then after it. Corners are put together from their two words.
LOCATION_WORDS = {
    "left": (
        "(left|left|leftmost|left most|left hand|far left)",
        "((on|on|on|to|at|over on) the (far|very||||||) left $side|(furthest|farthest|most|all the way) (to the|) left)",
    ),
    "right": (
        "(right|right|rightmost|right most|right hand|far right)",
        "((on|on|on|to|at|over on) the (far|very||||||) right $side|(furthest|farthest|most|all the way) (to the|) right)",
    ),
    "front": (
        "(front|front|nearest|closest|nearer|closer|frontmost|near)",
        "((in|at) the front (of the $surface|row|||)|in front|up front|in the foreground|closest|nearest|closer|nearer)",
    ),
    "back": (
        "(back|back|farthest|furthest|rear|far|backmost|most distant)",
        "((in|at) the (back (of the $surface|row|||)|rear|background)|(furthest|farthest|further|farther) (away|back|))",
    ),
    "center": (
        "(center|centre|middle|middle|central)",
        "((in|in|at|right in) the (middle|middle|center|centre) (of the ($surface|$view)|||)|(in|in|in|at) the (middle|center)|on the middle $board)",
    ),
    "top": (
        "(top|top|upper|topmost|highest|uppermost)",
        "((at|on) the (very|||) top|on the (top|upper|highest) $board|on top|up top|highest up)",
    ),
    "bottom": (
        "(bottom|bottom|lower|lowest|bottommost)",
        "((at|on) the (very|||) bottom|on the (bottom|lower|lowest) $board|down low|lowest down)",
    ),
}
CORNER_WORDS = {
    "front": "(front|front|front|near)",
    "back": "(back|back|back|rear)",
    "top": "(top|top|upper)",
    "bottom": "(bottom|bottom|lower)",
}
# These name the perspective as well: {my} is "my" or "your", {me} is "me" or "you".
OWNED_LOCATION_WORDS = {
    "left": "(on|on|to|at) {my} (far||||||) left (side|hand side||||)",
    "right": "(on|on|to|at) {my} (far||||||) right (side|hand side||||)",
    "front": "((closest|nearest|closest|nearest|closer|nearer|close|next) to {me}|(near|nearest) {me})",
    "back": "(farthest|furthest|further|farther|far) (away|) from {me}",
}
RELATION_WORDS = {
    "left": "(left of|to the left of|to the left of|on the left of|(on|to|at|) the left (hand|) side of|(towards the left of|left from|left side of|further left than))",
    "right": "(right of|to the right of|to the right of|on the right of|(on|to|at|) the right (hand|) side of|(towards the right of|on the right from|to the right from|right side of|further right than))",
    "front": "(in front of|in front of|in front of|in front of|to the front of|ahead of|(before|infront of)|(closer|nearer) (to (me|you|the camera)|) than)",
    "behind": "(behind|behind|behind|behind|behind|in back of|(beyond|hidden behind|tucked behind)|(further|farther) (away|back|from (me|you)) than)",
    "above": "(above|above|above|above|over|(higher than|higher up than)|on the shelf above)",
    "below": "(below|below|below|below|(lower than|lower down than)|on the shelf (below|under))",
    "next": "(next to|next to|next to|beside|beside|near|near|by|close to|(alongside|adjacent to|around|besides|nearby|at the side of|surrounding|at))",
    "on": "(on|on|on|on|on|on|on top of|on top of|(upon|atop|up on|over on|down on))",
    "in": "(in|in|in|in|inside|inside|(inside of|within|down in))",
    "under": "(under|under|under|underneath|underneath|beneath)",
    "nearest": "((closest|nearest|closest|nearest|closer|nearer) to|nearest)",
    "farthest": "(farthest|furthest|farthest|furthest|further|farther) (away|) from",
    "larger": "(bigger|bigger|larger|larger|taller|longer) than",
    "smaller": "(smaller|smaller|smaller|shorter|tinier) than",
    "with": "(with|with|with|that has|containing|which has|that contains)",
    "alike": "((of|with|in) the same $color as|that (matches|has) the $color of)",
}
PERSPECTIVE_WORDS = {
    Perspective.SPEAKER: """
        (from|from|seen from|looking from|as seen from) my $viewpoint
        (from where i (stand|sit|am|am standing|am sitting)|as i see it|the way i see it|relative to me|from here|as i look at it)
        (considering|from|from|taking|using|in) the (speaker's|speaker's|speakers|speaker s|speaker|speaker is|person's) $viewpoint
    """,
    Perspective.OBSERVER: """
        (from|from|seen from|looking from|as seen from) (your|your|your|the robot's|the camera's) $viewpoint
        (from where you (stand|sit|are|are standing|are sitting)|as you see it|relative to you|the way you see it|as you look at it)
        (considering|from|from|taking|using|in) the (observer's|observer's|observers|observer s|observer|observer is|viewer's) $viewpoint
    """,
    Perspective.NEUTRAL: "(considering|from|taking) (a|the) neutral (perspective|point of view|viewpoint)",
}
