"""The words that people use for each value of a query, in the notation of `patterns`."""

# A pattern cannot be wrapped, since each line is one alternative.
# ruff: noqa: E501

from eqamx_ros.core.terms import Perspective

# Things stand on these, so "on the table" says where to look and is no relation.
SURFACES = (
    *("table", "desk", "counter", "shelf", "floor", "wall", "ground", "countertop", "workbench", "bench"),
    *("bed", "sofa", "couch", "carpet", "rug", "tabletop", "worktop", "coffee table", "dining table"),
    *("kitchen table", "kitchen counter", "bookshelf", "nightstand", "windowsill"),
)

RULES = {
    "color": "(color|colour)",
    "thing": "(thing|thing|thing|object|object|item|(thing|thingy|stuff|gadget))",
    "things": "(things|things|objects|objects|items)",
    "that": "(that|this)",
    "aiming": """
        pointing (at|to)
        pointing (at|at|to|towards|toward|out|my finger at)
        (pointing|looking) at
        (looking|looking|staring|gazing|glancing|gesturing|aiming|nodding) at
        (indicating|showing you|showing|referring to|touching|holding|holding up|reaching for|tapping)
    """,
    "somebody": "(he|she|the person|the man|the woman|the speaker|this person|that guy|my finger|my hand)",
    "i_am": "(i am|i am|i am|i am|i was|$somebody is)",
    "am_i": "(am i|am i|am i|am i|(was i|are they)|is $somebody)",
    "tell": """
        (can you|could you|would you|will you|please|) (tell me|tell me|tell us|say|let me know|remind me)
        (do you|would you|you|do you happen to) (know|know|have any idea)
        (i want to|i would like to|i need to|i'd like to|i wanna) (know|know|find out|ask)
        (i wonder|i was wondering|i am curious|any idea|i forgot|i am not sure|i can't tell|guess)
        (can you|could you|please|) (check|see|work out|figure out|tell|make out|look and see)
    """,
    "please": "(can you|could you|would you|please|can you please|i need you to|try to|help me|||||)",
    "if": "(if|if|whether)",
    "see": "(see|see|see|see|spot|find|detect|notice|make out)",
    "surface": f"(table|table|desk|({'|'.join(SURFACES)}))",
    "view": "(picture|image|photo|scene|scene|room|room|frame|view|shot|video|kitchen|office|area)",
    "scene": """
        on (the|the|the|the|this|that|my|our|your) $surface
        (on|on|on|on top of|lying on|sitting on|standing on|hanging on|at|over on) the $surface
        in (the|the|the|this|this|my) $view
        (in (the|this) $view|in front of (me|you|us)|in (view|sight|your view|the camera)|on (screen|camera))
    """,
    "around": """
        $scene
        $scene
        (here|in here|around|around here|over there|over here|anywhere|somewhere|nearby|there|out there)
        (anywhere|somewhere|here) $scene
    """,
    "greeting": """
        (hey|hi|hello|ok|okay|yo|good morning|excuse me|sorry) (robot|robot|there|buddy|computer|)
        (robot|so|and|now|well|ok|okay|alright|all right|right|um|uh|er|hmm|oh|please|but|wait|hey)
        (okay|ok|and|right|um|thanks|great|good|cool|yeah|nice) (so|now|then|and|um|and now|next)
        (quick question|one more (thing|question)|next question|i have a question|let me ask you|by the way)
        (look|listen|let's see|hang on|hold on|just curious|tell me|thank you|help me out|sorry to bother you)
        (i|we) (just|really|) (can't see well|forgot to ask|need some help|wanted to ask|keep wondering|am lost)
        (before (i forget|we (go|start))|while you are at it|out of (curiosity|interest)|if you have a second)
        (my (friend|son|wife|colleague) (asks|wants to know)|here is (a test|another one)|last question|be honest)
    """,
    "closing": """
        (please|please|robot|thanks|thank you|again|exactly|then|now|right now|buddy|for me|though|actually)
        (please|please robot|at the moment|by any chance|if you can|if you don't mind|real quick|today|huh)
        (do you (know|think|reckon)|would you say|in your opinion|can you (tell|help)|any idea|i wonder|i forgot)
        (mate|dude|my friend|anyway|after all|again please|precisely|quickly|for sure|this time|or what|cheers)
    """,
    "filler": "(um|uh|uh|um|er|erm|like|you know|hmm|ah|uhm|actually|just|really|kind of|well|$adverb)",
    "adverb": "(basically|honestly|possibly|even|currently|roughly|exactly|maybe|perhaps|sort of|i guess|then)",
    "side": "(side|hand side|side of the (table|table|desk|shelf|picture|image|room|screen)||||)",
    "viewpoint": "(perspective|perspective|point of view|point of view|viewpoint|view|side|angle|position)",
    "lying": "(that is|which is|sitting|lying|standing|located|placed|that is sitting)",
    "just": "(just|right|directly|immediately|somewhere|slightly||||||||||||||)",
    "shade": "(light|dark|bright|pale|deep|light|dark)",
    "number": "(two|three|four|five|six|seven|ten|twelve|twenty|a hundred|1|2|3|4|5|8|15|42)",
    "units": "(days|hours|minutes|seconds|weeks|months|inches|feet|ounces|grams|meters|letters|continents)",
    "place": "(france|paris|china|germany|new york|africa|australia|europe|japan|canada|italy|london|india)",
    "feature": "(country|city|planet|mountain|river|ocean|building|animal|number)",
    "topic": "($place|life|light|pasta|the internet|the moon|the world cup|einstein|{word}|{word}|{word})",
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
    "small": "(small|small|small|little|little|tiny|smaller|smallest|smallest|(short|shorter|shortest|tiniest))",
    "large": "(large|large|big|big|bigger|biggest|larger|largest|(huge|giant)|(tall|taller|tallest))",
}

# Before the noun, then after it. Corners are put together from their two words.
LOCATION_WORDS = {
    "left": (
        "(left|left|leftmost|left most|left hand|far left)",
        "((on|on|on|to|at|over on) the (far|very||||||) left $side|(furthest|farthest) (to the|) left)",
    ),
    "right": (
        "(right|right|rightmost|right most|right hand|far right)",
        "((on|on|on|to|at|over on) the (far|very||||||) right $side|(furthest|farthest) (to the|) right)",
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
        "(in|in|at|right in) the (middle|middle|center|centre) (of the ($surface|$view)|||)",
    ),
    "top": (
        "(top|top|upper|topmost|highest|uppermost)",
        "((at|on) the (very|||) top|on the (top|upper|highest) shelf|on top|up top|highest up)",
    ),
    "bottom": (
        "(bottom|bottom|lower|lowest|bottommost)",
        "((at|on) the (very|||) bottom|on the (bottom|lower|lowest) shelf|down low|lowest down)",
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
    "left": "(left of|to the left of|to the left of|on the left of|(on|to|at) the left (hand|) side of)",
    "right": "(right of|to the right of|to the right of|on the right of|(on|to|at) the right (hand|) side of)",
    "front": "(in front of|in front of|in front of|in front of|to the front of|ahead of|before)",
    "behind": "(behind|behind|behind|behind|in back of|at the back of|beyond|hidden behind)",
    "above": "(above|above|above|over|on top of|on top of|on|on|atop|higher than)",
    "below": "(below|below|under|under|underneath|beneath|lower than)",
    "next": "(next to|next to|next to|beside|beside|near|near|by|(close|closest|nearest) to|"
    "(alongside|adjacent to|nearest|around|touching))",
}
PERSPECTIVE_WORDS = {
    Perspective.SPEAKER: """
        (from|from|seen from|looking from|as seen from) my $viewpoint
        (from where i (stand|sit|am|am standing|am sitting)|as i see it|the way i see it|relative to me)
        (considering|from|from|taking|using|in) the (speaker's|speakers|speaker s|speaker|person's) $viewpoint
    """,
    Perspective.OBSERVER: """
        (from|from|seen from|looking from|as seen from) (your|your|your|the robot's|the camera's) $viewpoint
        (from where you (stand|sit|are|are standing|are sitting)|as you see it|relative to you)
        (considering|from|from|taking|using|in) the (observer's|observers|observer s|observer) $viewpoint
    """,
    Perspective.NEUTRAL: "(considering|from|taking) (a|the) neutral (perspective|point of view|viewpoint)",
}
