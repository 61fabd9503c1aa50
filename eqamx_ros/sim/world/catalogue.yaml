# The things that the simulator can place, by mesh key. Sizes are width, depth and height in metres.
# `file` is a model of Sweet Home 3D's furniture libraries; an entry without one is built in code.
# `color` is model-labelled, and absent when no one colour dominates. `pair` keeps one shoe of two.
sh3d_coffee_mug: {category: mug, size: [0.085, 0.12, 0.108], file: katorlegaz/coffee-mug/coffee-mug.obj}
mug: {category: mug, size: [0.13, 0.09, 0.1]}
sh3d_coffee_cup: {category: cup, size: [0.092, 0.092, 0.14], file: blendswap-cc-by/coffee_cup/coffee_cup.obj}
sh3d_plasticcup: {category: cup, size: [0.103, 0.103, 0.13], file: blendswap-cc-0/plasticCup/plasticCup.obj}
sh3d_caffe_final: {category: cup, size: [0.15, 0.15, 0.065], color: white, unseen: true, file: blendswap-cc-0/caffe_final/caffe_final.obj}
sh3d_bowl: {category: bowl, size: [0.2, 0.2, 0.102], file: scopia/bowl/bowl.obj}
bowl: {category: bowl, size: [0.17, 0.17, 0.08]}
sh3d_bread_plate: {category: plate, size: [0.21, 0.21, 0.023], color: white, file: katorlegaz/bread-plate/bread-plate.obj}
plate: {category: plate, size: [0.22, 0.22, 0.025]}
sh3d_glass: {category: wine glass, size: [0.077, 0.076, 0.2], file: blendswap-cc-by/glass/glass.obj}
sh3d_cocktailglass: {category: wine glass, size: [0.101, 0.101, 0.16], unseen: true, file: blendswap-cc-by/cocktailGlass/cocktailGlass.obj}
sh3d_yogurtbottle: {category: bottle, size: [0.074, 0.074, 0.23], color: white, file: blendswap-cc-0/yogurtBottle/yogurtBottle.obj}
sh3d_com_bath2_jabon_pijo: {category: bottle, size: [0.075, 0.075, 0.18], color: white, file: scopia/com_bath2_jabon_pijo/com_bath2_jabon_pijo.obj}
sh3d_red_wine_bottle_01: {category: bottle, size: [0.085, 0.085, 0.3], color: green, paintable: false, file: katorlegaz/red-wine-bottle-01/red-wine-bottle-01.obj}
sh3d_beer_bottle: {category: bottle, size: [0.061, 0.061, 0.24], color: brown, paintable: false, file: blendswap-cc-by/beer_bottle/beer_bottle.obj}
sh3d_wine_bottle: {category: bottle, size: [0.078, 0.078, 0.3], color: black, paintable: false, unseen: true, file: scopia/wine_bottle/wine_bottle.obj}
bottle: {category: bottle, size: [0.07, 0.07, 0.24]}
sh3d_spray_bottle: {category: spray bottle, size: [0.086, 0.107, 0.27], file: katorlegaz/spray-bottle/spray-bottle.obj}
sh3d_tetrapak: {category: milk carton, size: [0.086, 0.086, 0.24], color: white, paintable: false, file: blendswap-cc-0/tetrapak/tetrapak.obj}
sh3d_old_jar: {category: pitcher, size: [0.213, 0.178, 0.22], file: scopia/old_jar/old_jar.obj}
teapot: {category: teapot, size: [0.24, 0.15, 0.14]}
sh3d_jar: {category: vase, size: [0.159, 0.159, 0.26], file: scopia/jar/jar.obj}
sh3d_vase2: {category: vase, size: [0.181, 0.181, 0.2], file: scopia/vase2/vase2.obj}
sh3d_vase3: {category: vase, size: [0.134, 0.134, 0.29], unseen: true, file: scopia/vase3/vase3.obj}
sh3d_largepan: {category: pot, size: [0.27, 0.219, 0.23], file: blendswap-cc-by/largePan/largePan.obj}
sh3d_stockpot: {category: pot, size: [0.26, 0.203, 0.099], unseen: true, file: katorlegaz/bowl/bowl.obj}
pan: {category: frying pan, size: [0.33, 0.2, 0.045]}
sh3d_fork: {category: fork, size: [0.031, 0.21, 0.016], file: blendswap-cc-by/fork/fork.obj}
sh3d_kitchenknife: {category: knife, size: [0.048, 0.26, 0.029], file: blendswap-cc-by/kitchenKnife/kitchenKnife.obj}
sh3d_spoon: {category: spoon, size: [0.05, 0.2, 0.017], file: blendswap-cc-by/spoon/spoon.obj}
sh3d_choppingboard: {category: cutting board, size: [0.28, 0.194, 0.034], file: blendswap-cc-by/choppingBoard/choppingBoard.obj}
sh3d_toaster: {category: toaster, size: [0.24, 0.138, 0.155], file: scopia/toaster/toaster.obj}
sh3d_kitchenblender: {category: blender, size: [0.117, 0.167, 0.32], file: blendswap-cc-by/kitchenblender/kitchenblender.obj}
sh3d_coffee_maker: {category: coffee maker, size: [0.167, 0.258, 0.27], file: katorlegaz/coffee-maker/coffee-maker.obj}
sh3d_coffeebrewer: {category: coffee maker, size: [0.094, 0.27, 0.191], unseen: true, file: blendswap-cc-0/coffeeBrewer/coffeeBrewer.obj}
sh3d_kitchenscale: {category: kitchen scale, size: [0.184, 0.184, 0.22], file: blendswap-cc-by/kitchenScale/kitchenScale.obj}
sh3d_papertowelholder: {category: paper towel, size: [0.142, 0.142, 0.26], color: white, paintable: false, file: scopia/paperTowelHolder/paperTowelHolder.obj}
sh3d_bread: {category: bread, size: [0.22, 0.15, 0.077], color: brown, paintable: false, file: blendswap-cc-0/bread/bread.obj}
sh3d_birthday_cake: {category: cake, size: [0.21, 0.21, 0.093], paintable: false, file: scopia/birthday_cake/birthday_cake.obj}
sh3d_cupcake: {category: cupcake, size: [0.086, 0.087, 0.11], paintable: false, file: blendswap-cc-0/cupcake/cupcake.obj}
sh3d_hamburger: {category: hamburger, size: [0.13, 0.13, 0.102], paintable: false, file: blendswap-cc-by/hamburger/hamburger.obj}
sh3d_hotdog: {category: hot dog, size: [0.19, 0.066, 0.059], paintable: false, file: blendswap-cc-0/hotDog/hotDog.obj}
book: {category: book, size: [0.16, 0.22, 0.035]}
notebook: {category: book, size: [0.15, 0.2, 0.018]}
sh3d_iphone: {category: phone, size: [0.076, 0.15, 0.012], paintable: false, file: blendswap-cc-0/iphone/iphone.obj}
sh3d_mobile: {category: phone, size: [0.062, 0.14, 0.017], color: black, paintable: false, unseen: true, file: blendswap-cc-by/mobile/mobile.obj}
sh3d_laptop: {category: laptop, size: [0.31, 0.231, 0.243], file: blendswap-cc-by/laptop/laptop.obj}
sh3d_apple_ibook_2001: {category: laptop, size: [0.29, 0.277, 0.233], file: katorlegaz/apple-ibook-2001/apple-ibook-2001.obj}
sh3d_reflex_camera: {category: camera, size: [0.134, 0.16, 0.105], color: black, file: scopia/reflex_camera/reflex_camera.obj}
sh3d_basic_camera: {category: camera, size: [0.13, 0.031, 0.08], color: black, unseen: true, file: scopia/basic_camera/basic_camera.obj}
sh3d_tv_remote_control: {category: remote control, size: [0.05, 0.2, 0.019], color: black, paintable: false, file: scopia/tv-remote-control/tv-remote-control.obj}
sh3d_ps4_joystick: {category: game controller, size: [0.17, 0.111, 0.065], color: black, file: scopia/ps4-joystick/ps4-joystick.obj}
sh3d_headphones: {category: headphones, size: [0.189, 0.2, 0.082], color: black, file: blendswap-cc-0/headphones/headphones.obj}
sh3d_radio: {category: radio, size: [0.26, 0.071, 0.223], file: blendswap-cc-by/radio/radio.obj}
sh3d_clock: {category: clock, size: [0.13, 0.08, 0.13], color: white, file: blendswap-cc-by/clock/clock.obj}
clock: {category: clock, size: [0.13, 0.05, 0.17]}
sh3d_sunglasses: {category: sunglasses, size: [0.154, 0.16, 0.036], color: black, file: blendswap-cc-by/sunglasses/sunglasses.obj}
sh3d_little_lamp1: {category: lamp, size: [0.245, 0.245, 0.31], file: scopia/little_lamp1/little_lamp1.obj}
sh3d_desklamp: {category: lamp, size: [0.183, 0.183, 0.3], file: blendswap-cc-0/desklamp/desklamp.obj}
sh3d_little_lamp2: {category: lamp, size: [0.223, 0.223, 0.31], unseen: true, file: scopia/little_lamp2/little_lamp2.obj}
candle: {category: candle, size: [0.07, 0.07, 0.14]}
sh3d_flashlight: {category: flashlight, size: [0.057, 0.19, 0.057], file: katorlegaz/flashlight/flashlight.obj}
sh3d_littleplant: {category: plant, size: [0.23, 0.23, 0.201], paintable: false, file: blendswap-cc-0/littlePlant/littlePlant.obj}
sh3d_cactus: {category: plant, size: [0.138, 0.119, 0.21], paintable: false, file: blendswap-cc-0/cactus/cactus.obj}
sh3d_maceta: {category: plant, size: [0.254, 0.28, 0.25], paintable: false, file: scopia/maceta/maceta.obj}
sh3d_succulentplant: {category: plant, size: [0.16, 0.151, 0.133], paintable: false, unseen: true, file: blendswap-cc-by/succulentPlant/succulentPlant.obj}
sh3d_frame1: {category: picture frame, size: [0.148, 0.148, 0.2], paintable: false, file: scopia/frame1/frame1.obj}
sh3d_frame2: {category: picture frame, size: [0.146, 0.146, 0.2], paintable: false, file: scopia/frame2/frame2.obj}
sh3d_cissors_swap: {category: scissors, size: [0.19, 0.096, 0.021], file: blendswap-cc-0/cissors_swap/cissors_swap.obj}
sh3d_stapler: {category: stapler, size: [0.04, 0.16, 0.048], color: black, file: katorlegaz/stapler/stapler.obj}
sh3d_textmarker: {category: marker, size: [0.042, 0.14, 0.023], paintable: false, file: blendswap-cc-0/textMarker/textMarker.obj}
sh3d_comb: {category: comb, size: [0.18, 0.052, 0.006], file: blendswap-cc-0/comb/comb.obj}
sh3d_marteau: {category: hammer, size: [0.29, 0.108, 0.028], file: scopia/marteau/marteau.obj}
sh3d_tournevis: {category: screwdriver, size: [0.24, 0.04, 0.04], file: scopia/tournevis/tournevis.obj}
sh3d_perceuse_electrique: {category: drill, size: [0.061, 0.24, 0.23], file: scopia/perceuse-electrique/perceuse-electrique.obj}
sh3d_sneakers: {category: shoe, size: [0.091, 0.26, 0.085], file: scopia/sneakers/sneakers.obj, pair: true}
sh3d_mocassin: {category: shoe, size: [0.09, 0.26, 0.097], file: scopia/mocassin/mocassin.obj, pair: true}
sh3d_bootie: {category: shoe, size: [0.083, 0.24, 0.156], unseen: true, file: blendswap-cc-0/bootie/bootie.obj, pair: true}
sh3d_casquette: {category: hat, size: [0.181, 0.25, 0.116], file: scopia/casquette/casquette.obj}
sh3d_chapeau: {category: hat, size: [0.238, 0.28, 0.099], file: scopia/chapeau/chapeau.obj}
sh3d_handbag: {category: handbag, size: [0.25, 0.119, 0.186], file: blendswap-cc-0/handbag/handbag.obj}
sh3d_briefcase: {category: handbag, size: [0.28, 0.073, 0.233], file: blendswap-cc-0/briefcase/briefcase.obj}
sh3d_teddybear: {category: teddy bear, size: [0.25, 0.165, 0.243], color: brown, file: blendswap-cc-0/teddyBear/teddyBear.obj}
sh3d_carrito_de_madera: {category: toy car, size: [0.098, 0.21, 0.099], file: blendswap-cc-by/carrito-de-madera/carrito-de-madera.obj}
sh3d_cartoon_biplane: {category: toy airplane, size: [0.2, 0.18, 0.083], file: blendswap-cc-0/cartoon_biplane/cartoon_biplane.obj}
ball: {category: ball, size: [0.13, 0.13, 0.13]}
sh3d_basketball: {category: ball, size: [0.19, 0.19, 0.19], color: orange, paintable: false, file: blendswap-cc-0/basketball/basketball.obj}
sh3d_ballonfoot: {category: ball, size: [0.19, 0.19, 0.19], color: white, paintable: false, file: blendswap-cc-by/ballonFoot/ballonFoot.obj}
sh3d_gift: {category: gift, size: [0.157, 0.123, 0.17], file: blendswap-cc-by/gift/gift.obj}
sh3d_tablefan: {category: fan, size: [0.21, 0.169, 0.31], paintable: false, file: blendswap-cc-0/tableFan/tableFan.obj}
sh3d_shopping_basket: {category: basket, size: [0.245, 0.205, 0.25], color: brown, file: scopia/shopping-basket/shopping-basket.obj}
sh3d_rouleau_de_ruban_adhesif: {category: tape, size: [0.13, 0.029, 0.109], file: scopia/rouleau-de-ruban-adhesif/rouleau-de-ruban-adhesif.obj}
box: {category: box, size: [0.19, 0.14, 0.1]}
tall_box: {category: box, size: [0.17, 0.07, 0.25]}
sh3d_cardboard_box: {category: box, size: [0.24, 0.153, 0.131], color: brown, unseen: true, file: scopia/cardboard-box/cardboard-box.obj}
can: {category: can, size: [0.07, 0.07, 0.13]}
tin: {category: can, size: [0.09, 0.09, 0.11]}
cube: {category: block, size: [0.08, 0.08, 0.08]}
brick: {category: block, size: [0.12, 0.06, 0.05]}
doughnut: {category: doughnut, size: [0.12, 0.12, 0.04]}
apple: {category: apple, size: [0.085, 0.085, 0.09], color: red, paintable: false}
green_apple: {category: apple, size: [0.085, 0.085, 0.09], color: green, paintable: false}
banana: {category: banana, size: [0.2, 0.08, 0.038], color: yellow, paintable: false}
orange: {category: orange, size: [0.09, 0.09, 0.086], color: orange, paintable: false}
lemon: {category: lemon, size: [0.1, 0.068, 0.068], color: yellow, paintable: false}
pear: {category: pear, size: [0.075, 0.075, 0.12], color: green, paintable: false}
carrot: {category: carrot, size: [0.22, 0.04, 0.038], color: orange, paintable: false}
cucumber: {category: cucumber, size: [0.22, 0.055, 0.044], color: green, paintable: false}
eggplant: {category: eggplant, size: [0.2, 0.085, 0.08], color: purple, paintable: false}
red_pepper: {category: bell pepper, size: [0.085, 0.085, 0.11], color: red, paintable: false}
yellow_pepper: {category: bell pepper, size: [0.085, 0.085, 0.11], color: yellow, paintable: false}
green_pepper: {category: bell pepper, size: [0.085, 0.085, 0.11], color: green, paintable: false}
