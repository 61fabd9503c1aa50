"""The words that people use for each value of a query, in the notation of `patterns`."""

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
        (indicating|showing you|showing|referring to|touching|holding|holding|holding up|reaching for|tapping)
        (pointing at|looking at|(focusing on|singling out|picking up|trying to show you|aimed at|facing|eyeing))
    """,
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
    "view": "(picture|image|photo|scene|scene|room|room|(frame|view|shot|video|photograph|area|space|camera feed|given image)|(kitchen|office|living room|bedroom|bathroom|lab|garage|hallway|classroom|workshop))",
    "resting": "(lying|sitting|standing|placed|located|(kept|stacked|hanging|hung|mounted|stuck|resting|laying|arranged|piled|stored|put|fixed|parked|leaning|lined up|scattered|positioned|situated|attached))",
    # Each of these only says where to look.
    "scene": """
        on (the|the|the|the|this|that|my|our|your) $surface
        (on|on|on|on top of|$resting on|$resting on|at|over on|around) the ($sort|||) $surface
        ($resting||||) (on|on|on|in|in|inside|against|at) (the|the|the|the|my|that|a|) ($sort|||) $furniture
        in (the|the|the|this|this|my) $view
        (in (the|this) $view|in front of (me|you|us)|in (view|sight|your view|the camera)|on (screen|camera))
        (on the $furniture in (the|this) $view|(in|at) the corner (of the ($view|$surface)|)|(on|at) the (edge|end) of the $surface|(on|in) the {word}|(on|at|within) (the|this) $view)
    """,
    "around": """
        $scene
        $scene
        (here|in here|around|around here|over there|over here|anywhere|somewhere|nearby|there|out there|(lying around|close by|about))
        ((anywhere|somewhere|here) $scene|$scene (anywhere|somewhere|here|there))
    """,
    "part": f"({'|'.join(names.PARTS)})",
    # What people add to a name, and no part of a query can hold.
    "aside": """
        with (the|a|) ($sort|) ($part|$part|{word}) (on it|||)
        (that|which|||) (i|you|we|he|she|my (wife|son|friend)) (bought|was (using|reading|drinking from)|just (used|had|put down)|brought|got (yesterday|today)|use|like|mentioned)
        (that|||) (the (man|woman|person|girl|boy)|he|she) is (wearing|wearing|using|carrying|sitting on)
        ((that|) you (can|) see|shown|that i am wearing|(for|from) (my|the) {word})
    """,
    # Nor can it hold these, and they would only blur a name.
    "opinion": "(weird|strange|funny|odd|nice|lovely|cute|stupid|damn|favorite|favourite|ugly|particular|other|other|same|funny looking)",
    "look": "(round|square|flat|long|thin|shiny|metal|plastic|wooden|glass|fluffy|pointy|rectangular|striped|soft|sharp|transparent|circular|electronic)",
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
    "large": "(large|large|big|big|bigger|biggest|larger|largest|(huge|giant|massive|great big|large sized|very big)|(tall|taller|tallest))",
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
        "((in|at) the front (of the $surface|row|||)|in front|up front|in the foreground|closest|nearest)",
    ),
    "back": (
        "(back|back|farthest|furthest|rear|far|backmost|most distant)",
        "((in|at) the (back (of the $surface|row|||)|rear|background)|(furthest|farthest|further) (away|back))",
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
    "front": "((closest|nearest|closer|nearer|close|next) to {me}|(near|nearest) {me})",
    "back": "(farthest|furthest|further|farther|far) (away|) from {me}",
}
RELATION_WORDS = {
    "left": "(left of|to the left of|to the left of|on the left of|(on|to|at|) the left (hand|) side of|(towards the left of|left to|left from|left side of))",
    "right": "(right of|to the right of|to the right of|on the right of|(on|to|at|) the right (hand|) side of|(towards the right of|on the right from|to the right from|right side of))",
    "front": "(in front of|in front of|in front of|in front of|to the front of|ahead of|(before|infront of))",
    "behind": "(behind|behind|behind|behind|in back of|at the back of|beyond|hidden behind)",
    "above": "(above|above|above|over|on top of|on top of|on top of|atop|higher than|on the shelf above)",
    "below": "(below|below|under|under|underneath|beneath|lower than|on the shelf (below|under))",
    "next": "(next to|next to|next to|beside|beside|near|near|by|(close|closest|nearest) to|"
    "(alongside|adjacent to|nearest|around|touching|besides|nearby|at the side of|surrounding))",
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
