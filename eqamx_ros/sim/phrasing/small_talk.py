"""Talk that is no question for the engine, one frame a line, in the notation of `patterns`.

{word} is any word at all. The other slots describe an object, which the talk is about in some other way.
"""

# A pattern cannot be wrapped, since each line is one alternative.
# ruff: noqa: E501

_CHAT = """
    (hello|hi|hey|good (morning|evening|night|afternoon)|bye|goodbye|see you (later|tomorrow)) (robot|there||)
    (thanks|thank you (very much|so much|)|cheers|sorry|never mind|forget it|no problem|you're welcome|my bad)
    (okay|ok|maybe|stop|wait|cancel|help|what|why|wow|oops|great|cool|really|test|you)
    ($filler|$greeting|$closing) ($filler||)
    (good|nice|great|bad|terrible) (job|work|robot|one|try|answer|idea|to meet you|weather today)
    that is (all|enough|funny|amazing|interesting|fine)
    how (are you (doing|today|feeling|)|is it going|was your (day|weekend)|old are you|do you (work|do|feel))
    (who|what|where) (are you|am i|are we|are you from|are you doing|made you|is there|is speaking)
    what is (your|my|his|her) (name|age|job|purpose|battery level|problem|opinion|address|birthday|plan)
    what is (your|my|her|the best|the most popular) (favorite|favourite|) ($color|food|song|movie|animal|{word})
    (are you|am i|is he|is she) (a robot|alive|there|listening|ok|ready|awake|sure|human|late|right|a {word})
    (can|do|could|will) you (hear me|see me|help me|understand|dance|sing|speak (french|german)|sleep|dream)
    do you (like|love|want|need|remember|use|enjoy|hate|believe in|sell) (me|music|{word}|{some}|{the})
    do you have (a name|feelings|a minute|time|any (idea|questions|advice|plans)|a family|an opinion)
    what (can you do|do you (think|want|mean|know)|did you say|happened|is (up|new|going on|happening|wrong))
    (i am|we are|he is|she is|you are|they are) (so|very|not||) (tired|hungry|late|happy|done|back|right|{word})
    (i|we|they|my (mom|boss|friend)) (went to|talked about|love|hate|saw|bought|work at|forgot) (the|a|) {word}
    (let's|we should|i will|i have to|i am going to) (go|leave|start|eat|call|try) (home|now|later|again|{word}|)
    (the meeting|the train|dinner|the show|class) (starts|is|was|ends|leaves) (at (five|noon|8)|late|tomorrow)
    (it is|it was|it looks) (raining|cold|hot|late|a nice day|dark|getting late|sunny) (outside|today|in here|)
    (thanks for watching|please subscribe|blank audio|music|applause|testing one two three|can i ask you something)
    this is (my|our|a|the) ($notion|friend|wife|boss|fault|house|turn|first time|favorite song|life)
    (this|that) is (so|not|really|) (great|hard|boring|ridiculous|taking (forever|too long)|{word})
    forget (it|that|about (it|that)|what i (said|asked)|everything|my $notion)
    (long time no see|have a (lovely|good) (evening|day)|you must be joking|hang (on|in there) (a second|)|i know right|fair enough|approved|got it|go on|(absolutely|of course|maybe) not|not (really|now|yet)|anything else)
    is (that|this|it) (ok|okay|so|all|true|right|clear|enough|possible|normal|important|a (joke|problem|good idea|yes|no)|the (best you can do|end|truth))
    (do you see what i mean|where (was i|were we)|what is (the point|that about|that supposed to mean|with you|the use)|what was (that (noise|sound)|i saying)|what (country|city) is this)
    (both|all|either) (of them|of those|one|)
"""
_KNOWLEDGE = """
    what (time|day|year|date|month|season) is it (now|today|in (london|tokyo|{word})||)
    what is the (time|date|weather|news|temperature|forecast|score|plan|matter|point|answer) (like|today|now||)
    what is the (capital|population|meaning|history|currency|definition|square root|speed|origin) of $topic
    what is the (biggest|largest|smallest|tallest|longest|fastest) $feature (in the world|on earth|in $place|)
    what is the name of (the (president|king|queen|capital) of $place|your (maker|creator)|(that|this) (song|film))
    what (is|are|is a|is an|was|causes) ({word}|love|gravity|photosynthesis|ai|inflation|{thing})
    (what is|how much is|calculate) $number (plus|minus|times|divided by|percent of) $number
    how many $units (are|are there|) in (a|an|one|the) (week|year|day|hour|mile|kilo|month|alphabet|world|{word})
    how many (people|countries|languages|states|planets|stars) (live|are there|are) in ($place|the world|space)
    how many (legs|sides|wheels|moons|eyes|players|calories|bones) (does|do) (a {word}|a spider|you|mars) have
    how many (times|years|days|hours|minutes) (did|have|until|since|do) (i|you|we|christmas) ({word}|)
    how many {kinds} (should i (buy|take|eat|order)|do i need|did (i|you|we) (buy|sell|eat)|were sold|fit in a box)
    (who|when|why) (is|was|won|wrote|invented|discovered|built|did|does) (the|) ($topic|{thing}) ({word}||)
    where (is|is|was) ($place|mount everest|the (eiffel tower|nearest (station|hospital|bank|restaurant)))
    where (do|did|does|can|should) (you|i|we|he|penguins) (live|go|come from|work|park|eat|buy {a}|sleep)
    how (do|can|should|would) (i|you|we) (make|cook|get to|spell|say|fix|learn|use) $topic
    how (far|long|old|tall|big|deep|hot) is (the moon|the sun|the ocean|$place|a {word}|a marathon)
    (is there|do you think there is) (a god|life (on mars|after death)|a (way|chance|reason|problem)|any (news|hope))
    is (it|today|tomorrow) (raining|going to (rain|snow)|monday|friday|late|cold outside|a holiday|true|time to go)
    is ($place|the earth|the sun|a {word}) (round|flat|a (country|star|city|planet)|in $place|bigger than $place)
    what $color (is (the sky|grass|love|the sea)|do you (like|prefer|get if you mix {color} and {color}))
    what $color (should i (wear|paint {the}|buy|choose)|goes (well|) with {color}|suits me)
    (which|what) ($feature|team|language|movie|book|way|bus) (is (best|the best|playing)|won|should i (take|see))
    what (does {word} mean|should i (do|eat|wear|cook|watch)|is for (dinner|lunch)|is on (tv|my calendar|tonight))
    (tell me about|explain|define|translate|search the web for|what do you know about|spell) $topic
"""
# Orders that are about no thing in view.
_ORDERS = """
    $order (go|move|turn|look|drive|come|step|walk) (left|right|forward|back|here|around|up|home|away|closer|to sleep|faster|to the $room)
    $order (tell me a (joke|story)|sing (me|) a song|play (some|) (music|{word})|call (mom|{word})|follow me)
    $order (set (a timer|an alarm) for $number (minutes|)|remind me to {word}|(order|buy) (a pizza|{a})|make (me|) (tea|dinner|a sandwich))
    $order (stop|shut down|be quiet|speak up|repeat that|say that again|start over|wake up|take a (photo|picture|break|note|seat|guess))
    $order (count (to|down from|up to) $number|show me (the (news|way|weather)|a trick)|find (a recipe|a hotel))
    $order (give me (a (minute|second|hand|break|hint)|some (advice|time)|a $notion)|hold on|take (your time|care|it easy)|get (ready|going|lost|some rest)|clean up|turn (it|the volume) (up|down)|move on|bring it on|keep going)
    (describe yourself|(don't|do not|never) (worry|move|go|do that|be (silly|late|rude)|stop|talk|bother|give up))
    (i want|i need|i would like|i'll have) ((some|) (help|sleep|advice|to (rest|think|know))|to (go|buy {a})|a (break|minute|$notion))
"""
# The robot hears itself, so its own answers are among the statements.
_STATEMENTS = """
    {one} {is} ({color}|{color}|not {color}|{placed}|{placed}|$scene)
    {the} {is} (so|very|really|too|||) (nice|mine|broken|dirty|heavy|new|empty|beautiful|ugly|old|gone|{word})
    (yes|i think|||) ($that|$that|it|the one you mean|{the}) is (probably|not|||||) a {thing}
    (yes|no|||) there (is ({a}|no {kind}|one {kind})|are ($number|no|$number|some) {some}) ($scene||)
    (yes|no|sorry||) i (see|can see|do not see|don't see|cannot see|can't see|found|cannot find) ({a}|any {some})
    i (see|count|counted|can see|found) $number {some}
    (do you mean|did you mean|which one do you mean) {the} or ({one}|the {color} one)
    (which (one|{kind}) do you mean|do you mean {the}|i am not sure which (one|{kind}) you mean)
    (yes|no|) {the} (is (not|) the same $color as {one}|is {color} (and|but) {one} is {color})
    (yes|no|) (they are (both {color}|(not|) the same $color)|both are {color}|they differ in $color)
    (yes|no|) you are (not|) $aiming {the}
    (that is|it is|you) (described|described it|said|meant|) from (your|my|a neutral|the speaker's) $viewpoint
    you (do not|) want me to (bring|pick up|touch|put|move|$handle) {the}
    (sorry|) i (can only answer|cannot answer|can't answer|answer) (that|questions about (objects|what i see))
    (sorry|) i (have no (picture|camera images)|did not understand (that|the question)|don't know|cannot tell)
    (i|we|she|he|somebody) (like|love|bought|broke|dropped|used|washed|made|hate|moved|ate|sold) ({the}|{a})
    (what a (nice|lovely|strange|big) {kind}|{the} (fell|broke|looks (nice|good)|belongs to me|needs cleaning))
"""
# The shapes of a question, about things that no camera sees.
_AFFAIRS = """
    (is there|are there|do (i|you) have|has there been|will there be) (a|any|any|some) $notion $further
    (what|when|how|what) (is|was|will be) (my|the|your|our) $notion $further
    (how (many|much)|what (kind|type|sort) of|which|what) $notion (do|did|should|will|can) $who (have|need|get|$verb) $further
    how many ($units|$notion) (are|are there|do i (have|get|need)|does it take|is it) (in|to|for|until|on) $matter
    ($tell|$ask|show me|find (me|)|look up|search for|check (on|)) (my|the|a|some) $notion ($when|(for|about|to) $matter)
    (is|was|has|did|does|will) (my|the|the|our) $notion ({word}|ready|over|good|due|cancelled|arrived|here|safe|a $notion) $further
    $please $verb (my|the|a|your|our|some) $notion $further ($further|)
    (can|could|should|did|do|will|must) $who $verb $matter $further
    (how|when|where|why|what) (do|did|can|should|would|will) $who $verb ($matter|) $further
    (i|we) (want|need|would like|have|forgot|am going|am trying|can't wait) to $verb $matter $further
    $who $did ($matter|{a}) $further ($further|)
    $tell ($if|when|why|how) ($who (can|should|will) $verb $matter|my $notion is {word}) $further
    ((add|put) {some} (to|on)|(is|are) {some} on|(did i|do i) (put|have) {a} on|take {the} off) my (shopping|grocery|todo|wish) list
    ((don't|do not) forget|remind me about|never mind|thanks for|enough about) ({the}|$matter)
    (is it (time|ok|safe|possible|allowed|hard|better) (to $verb|for) $matter|{the} (needs|has|ought|seems|used) to $verb $further)
"""
_NOISE = """
    {word} {word} {word} ({word}|) ({word} {word}|)
    (the|a|my|and|of) {word} (was|has|will|and|of|with|for) (the|a|) {word} {word} ({word}|)
    ($number|$number $number|$number $units|)
    ({foreign}|{foreign} {foreign}|{foreign} {foreign} {foreign} {foreign})
    (que es eso|wie geht es dir|was ist das|bonjour comment ca va|donde esta el bano|ciao come stai|asdf|qwerty)
"""
SPOKEN = "\n".join(block.strip() for block in (_CHAT, _KNOWLEDGE, _ORDERS, _STATEMENTS, _AFFAIRS, _NOISE))
