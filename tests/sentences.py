"""Model-labelled sentences, and how they should be split.

An answer has a word from each action: `+` joins those that happen together, and `>` parts stages.
The splitter's rules are fitted to WORKED. HELD_OUT only measures them.
"""


def _table(text):
    return [tuple(map(str.strip, line.split("::"))) for line in text.strip().splitlines()]


def is_right(stages, answer):
    wanted = [stage.split("+") for stage in answer.split(">")]
    return [len(stage) for stage in stages] == [len(stage) for stage in wanted] and all(
        word.strip() in action
        for stage, words in zip(stages, wanted, strict=True)
        for action, word in zip(stage, words, strict=True)
    )


WORKED = _table("""
a person waves while walking :: wave + walk
waves while walking backward :: wave + backward
Wave and walk :: wave + walk
She waved as she walked away. :: wave + walk
While running, he punches the air :: run + punch
walks forward waving both hands :: forward + both hands
Waving, the old knight limps forward :: waving + limps
jumps up and down :: up and down
waves the left and right hand :: left and right hand
swings her arms back and forth while walking :: back and forth + walk
walks, then sits down :: walk > sit
walks and then waves :: walk > wave
jumps, then claps while turning :: jump > clap + turn
sits down after stretching :: stretch > sit
After stretching, she sits down :: stretch > sit
Before jumping, he crouches :: crouch > jump
crouches before jumping :: crouch > jump
does jumping jacks :: jumping jacks
walks forward then backward :: forward > walks backward
runs and stops :: run > stop
walks with his arms crossed :: walk + crossed
drinks with the left hand and points with the right while strolling :: left + right + stroll
The robot dances and claps at the same time :: dance + clap
A MAN IS WALKING AND WAVING!!! :: walk + wav
he kicks. he punches. :: kick > punch
runs as fast as possible :: as fast as possible
walks for a while :: for a while
With the left hand, she waves :: waves with the left hand
slowly and carefully walks backward :: walks backward
a person starts walking and keeps waving :: walk + wav
rubs hands and face :: hands and face
the character juggles whilst unicycling :: juggle + unicycl
waves using the left hand :: using the left hand
stands in a fighting stance :: fighting stance
make him wave and jump :: wave + jump
walk + wave :: walk + wave
a backflip :: backflip
runs after the ball :: after the ball
""")

HELD_OUT = _table("""
someone claps while hopping on one leg :: clap + hop
A woman jogs in a circle while checking her watch. :: jog + check
throw a ball while running sideways :: throw + run
he was drinking coffee while he paced :: drink + pace
They'll salute while marching :: salute + march
Crouching, the soldier points to the left :: crouch + point
the dancer spins and raises both arms :: spin + raise
KICK AND PUNCH :: kick + punch
a boy skipped along, swinging a basket :: skip + swing
As she turns around, she blows a kiss :: turn + blow
talks on the phone as he strolls :: talk + stroll
punching while stepping backwards :: punch + step
stretch your arms while you squat :: stretch + squat
a zombie shambles forward and reaches out :: shamble + reach
walks to the left and waves to the right :: left + right
he nods and shrugs :: nod + shrug
person sidesteps, clapping :: sidestep + clap
The girl is hopping & waving :: hop + wav
run, jump, and throw a spear :: run + jump + throw
a man carries a box while climbing stairs :: carr + climb
waves goodbye as she backs away :: wave + back
Walk in a circle whilst scratching your head. :: walk + scratch
an archer kneels while aiming a bow :: kneel + aim
lifting weights and marching in place :: lift + march
he flexed and strutted :: flex + strut
points ahead and sprints :: point + sprint
a tired man trudges along rubbing his eyes :: trudge + rub
she tiptoes forward, holding a candle :: tiptoe + hold
simultaneously waves and jumps :: wave + jump
jogging while also boxing :: jog + box
A person sits and types. :: sit + type
he sips tea; meanwhile he taps his foot :: sip + tap
the wizard casts a spell while walking backwards :: cast + walk
drank water and walked :: drank + walk
She's running and waving her arms :: run + wav
limp forward with one hand on the hip :: limp + hand
runs with both arms raised :: run + raised
a child spins around giggling :: spin + giggl
"claps while walking" :: clap + walk
  waves   while   jumping   :: wave + jump
throws with the right hand, catches with the left :: throw + catch
walk forward, then turn left :: walk > turn
First he bows, then he waves. :: bow > wave
jumps and then crouches :: jump > crouch
She ran, then fell over :: ran > fell
stands up, then stretches while yawning :: stand > stretch + yawn
kicks twice before running away :: kick > run
He waves after sitting down :: sit > wave
After a short jog, he stretches :: jog > stretch
punches, then kicks, then bows :: punch > kick > bow
walk while waving, then run while clapping :: walk + wav > run + clap
A man squats. Next he jumps. :: squat > jump
spins, followed by a bow :: spin > bow
crawls forward and finally stands up :: crawl > stand
she walks over and sits down :: walk > sit
Turn right. Walk forward. Stop. :: turn > walk > stop
sprints until he collapses :: sprint > collapse
he drinks, and afterwards wipes his mouth :: drink > wipe
sidesteps left then right :: left > right
run -> jump :: run > jump
jogs for 2 seconds then waves :: jog > wave
Before she throws, she takes a step back :: step > throw
hops on the left foot, and then on the right foot :: left > right
claps, after that jumps :: clap > jump
a person bounces up and down :: up and down
looks left and right :: left and right
paces back and forth :: back and forth
raises the left and right arms :: left and right arms
sways from side to side :: side to side
walks forward and to the left :: forward and to the left
waves slowly and gently :: slowly and gently
shakes head and shoulders :: head and shoulders
a tall and thin man walks :: walk
moves the arms in and out :: in and out
rocks forwards and backwards :: forwards and backwards
runs round and round :: round and round
crawls on hands and knees :: hands and knees
holds a sword and shield :: sword and shield
stretches arms and legs :: arms and legs
jumps again and again :: again and again
walks as if drunk :: as if drunk
jumps as high as she can :: high
performs a spinning kick :: spinning kick
does a throwing motion :: throwing motion
a person is shadow boxing :: boxing
keeps running :: run
walks like a chicken :: like a chicken
Dance! :: dance
a man in a hurry walks forward :: walk
throws something :: throws something
takes two steps back :: two steps back
touches the ceiling :: ceiling
a person standing still :: standing still
walks with a walking stick :: walking stick
jumps up and down while clapping :: up and down + clap
looks left and right as he sneaks forward :: left and right + sneak
waves both left and right hands while running :: left and right hands + run
marches back and forth, swinging his arms up and down :: back and forth + up and down
walks quickly and quietly, then looks up and down :: quickly and quietly > up and down
bends the knees and waves hello and goodbye :: bend + hello and goodbye
""")
