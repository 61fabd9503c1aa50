# Everyday names by kind, each with its usual width, depth and height in centimetres. All are model-labelled.
# A name that is missing here is judged by the names that it resembles.
person: {person: [50, 35, 150], man: [52, 35, 155], woman: [48, 33, 145], child: [36, 26, 105], robot: [50, 50, 120]}
hand: {hand: [14, 12, 12], arm: [35, 25, 25], sleeve: [25, 20, 25], robot arm: [50, 20, 50], robot hand: [14, 12, 14]}
body: {face: [16, 16, 21], hair: [19, 20, 18], head: [18, 20, 24], leg: [20, 25, 70], foot: [10, 24, 9]}
animal: {cat: [45, 22, 26], dog: [70, 30, 48], bird: [22, 12, 16], horse: [220, 60, 170], cow: [220, 70, 140], sheep: [110, 45, 80]}
floor: {floor: [400, 300, 1], rug: [190, 130, 1], carpet: [300, 220, 1], mat: [80, 55, 1], grass: [600, 600, 1], road: [600, 600, 1]}
mounted: {
  wall: [300, 4, 240], ceiling: [300, 300, 4], window: [110, 5, 115], door: [85, 5, 200], curtain: [90, 8, 180],
  poster: [50, 2, 65], painting: [60, 3, 50], mirror: [60, 3, 80], whiteboard: [130, 3, 95], calendar: [30, 2, 42],
  wall clock: [30, 5, 30], light switch: [8, 2, 10], power outlet: [8, 2, 10], radiator: [90, 10, 60],
  ceiling lamp: [35, 35, 30], range hood: [70, 45, 40], sign: [50, 3, 40], handle: [14, 4, 4], hanger: [42, 2, 20]}
table: {
  table: [135, 85, 75], dining table: [160, 95, 75], desk: [135, 70, 74], coffee table: [105, 58, 43],
  side table: [50, 50, 55], workbench: [160, 75, 88], stool: [36, 36, 52], bench: [135, 42, 46], cart: [75, 48, 85]}
counter: {
  counter: [190, 62, 90], kitchen island: [160, 90, 90], dresser: [110, 48, 85], nightstand: [46, 40, 56],
  tv stand: [130, 42, 50], stove: [65, 62, 90], ottoman: [62, 55, 42], piano: [145, 58, 115], toilet: [40, 68, 72],
  windowsill: [120, 22, 88]}
cupboard: {
  cabinet: [80, 45, 85], cupboard: [85, 42, 150], wardrobe: [110, 58, 195], refrigerator: [72, 68, 172],
  dishwasher: [60, 60, 85], oven: [60, 60, 78], washing machine: [60, 60, 85]}
shelf: {shelf: [95, 32, 130], bookcase: [85, 30, 180], rack: [100, 42, 150]}
seat: {chair: [46, 50, 88], office chair: [60, 60, 98], wheelchair: [64, 90, 92]}
sofa: {sofa: [195, 90, 85], armchair: [85, 85, 88], bed: [155, 205, 95]}
basin: {sink: [55, 44, 18], bathtub: [165, 72, 55], drawer: [50, 42, 15]}
standing: {
  floor lamp: [35, 35, 160], houseplant: [55, 55, 100], bicycle: [170, 45, 100], ladder: [48, 60, 170],
  vacuum cleaner: [32, 34, 100], broom: [28, 8, 130], mop: [26, 12, 130], shovel: [22, 8, 115], tripod: [55, 55, 125],
  guitar: [38, 11, 100], drum: [40, 40, 40], fire extinguisher: [16, 16, 50], suitcase: [44, 26, 62],
  skateboard: [80, 21, 11], fireplace: [115, 40, 105], car: [430, 180, 150], motorcycle: [205, 75, 115],
  bus: [1100, 250, 310], tree: [300, 300, 500], building: [1200, 1000, 900]}
bin: {
  box: [32, 25, 20], basket: [34, 27, 19], crate: [48, 34, 27], bucket: [29, 29, 28], trash can: [33, 31, 48],
  laundry basket: [55, 40, 38], container: [24, 18, 12], toolbox: [42, 21, 20], dish rack: [43, 32, 14]}
bag: {bag: [34, 17, 32], handbag: [31, 14, 26], backpack: [32, 21, 44], shopping bag: [34, 17, 38]}
bowl: {
  bowl: [19, 19, 8], pot: [26, 23, 15], frying pan: [36, 26, 6], colander: [26, 24, 12], lunch box: [20, 14, 7],
  baking dish: [32, 22, 6], ashtray: [11, 11, 4]}
cup: {
  cup: [9, 9, 10], mug: [11, 9, 10], glass: [8, 8, 13], wine glass: [8, 8, 19], jar: [9, 9, 14], vase: [14, 14, 25],
  pitcher: [17, 13, 22], flower pot: [18, 18, 17], pen holder: [9, 9, 11]}
plate: {
  plate: [25, 25, 2], saucer: [15, 15, 2], tray: [42, 30, 3], cutting board: [36, 24, 2], coaster: [10, 10, 1],
  placemat: [43, 31, 1], mouse pad: [25, 21, 1], chessboard: [38, 38, 2], kitchen scale: [18, 20, 5]}
flat: {
  book: [16, 23, 4], notebook: [17, 23, 2], magazine: [21, 28, 1], newspaper: [30, 38, 1], sheet of paper: [21, 30, 1],
  envelope: [22, 12, 1], folder: [24, 32, 2], clipboard: [23, 32, 2], tablet: [18, 25, 1], napkin: [17, 17, 1],
  gift: [20, 16, 12], block: [7, 6, 5], frisbee: [26, 26, 3], keyboard: [43, 15, 3], game console: [30, 25, 7]}
cloth: {towel: [45, 32, 6], cloth: [28, 24, 3], blanket: [120, 95, 10], pillow: [52, 30, 30], oven mitt: [16, 28, 4]}
food: {
  food: [14, 14, 5], fruit: [9, 9, 8], salad: [17, 17, 5], soup: [14, 14, 3], rice: [13, 13, 4], meat: [14, 10, 4],
  apple: [8, 8, 8], banana: [19, 8, 5], orange: [8, 8, 8], lemon: [8, 6, 6], lime: [6, 5, 5], pear: [7, 7, 10],
  peach: [7, 7, 7], plum: [5, 5, 5], grapes: [15, 10, 7], strawberry: [4, 4, 4], cherry: [3, 3, 3],
  watermelon: [30, 24, 22], pineapple: [13, 13, 28], mango: [12, 8, 7], kiwi: [7, 5, 5], avocado: [10, 7, 6],
  coconut: [12, 12, 12], tomato: [7, 7, 6], cucumber: [22, 5, 4], carrot: [15, 4, 3], potato: [9, 6, 5],
  onion: [8, 8, 7], garlic: [5, 5, 5], bell pepper: [9, 9, 10], eggplant: [20, 8, 8], broccoli: [10, 9, 7],
  lettuce: [17, 16, 11], corn: [19, 5, 5], mushroom: [5, 5, 5], pumpkin: [24, 24, 19], bread: [20, 12, 8],
  croissant: [14, 8, 5], doughnut: [10, 10, 4], cupcake: [7, 7, 8], cake: [20, 20, 10], pie: [22, 22, 5],
  cookie: [7, 7, 2], sandwich: [15, 11, 6], hamburger: [11, 11, 8], hot dog: [18, 6, 5], pizza: [28, 28, 3],
  sausage: [14, 4, 3], egg: [6, 5, 5], cheese: [11, 8, 4], butter: [11, 6, 4], ice cream: [8, 8, 11],
  chocolate bar: [15, 7, 1], candy: [4, 3, 2], pasta: [16, 16, 4], nuts: [9, 9, 3]}
tool: {
  fork: [19, 3, 2], knife: [23, 3, 2], spoon: [18, 4, 2], chopsticks: [23, 3, 1], ladle: [31, 9, 6], spatula: [31, 8, 3],
  whisk: [28, 7, 6], tongs: [29, 5, 3], peeler: [15, 5, 2], rolling pin: [42, 6, 6], corkscrew: [14, 6, 2],
  straw: [20, 1, 1], pen: [14, 2, 1], pencil: [17, 1, 1], marker: [13, 2, 2], crayon: [9, 1, 1], ruler: [30, 4, 1],
  scissors: [19, 8, 2], hammer: [31, 11, 3], screwdriver: [21, 3, 3], wrench: [21, 5, 2], pliers: [19, 6, 2],
  saw: [52, 13, 3], clamp: [19, 10, 3], paintbrush: [22, 4, 2], toothbrush: [19, 2, 2], toothpaste: [18, 4, 3],
  razor: [14, 4, 2], comb: [17, 4, 1], hairbrush: [23, 7, 4], thermometer: [13, 2, 1], flower: [32, 16, 14],
  magnifying glass: [19, 9, 2], microphone: [21, 5, 5], flashlight: [17, 5, 5], tool: [21, 6, 3],
  tennis racket: [68, 27, 3], baseball bat: [80, 7, 7], umbrella: [80, 25, 20], violin: [59, 21, 8]}
small: {
  object: [12, 10, 10], toy: [14, 10, 12], device: [14, 10, 6], bottle: [7, 7, 24], can: [7, 7, 12], thermos: [8, 8, 26],
  salt shaker: [5, 5, 9], pepper mill: [6, 6, 18], paper towel: [12, 12, 26], grater: [11, 9, 22], funnel: [12, 12, 13],
  yogurt: [8, 8, 8], bag of chips: [20, 8, 27], cereal box: [20, 7, 29], milk carton: [9, 9, 22], juice box: [6, 4, 12],
  ketchup: [8, 6, 20], mustard: [8, 6, 18], sticky note: [8, 8, 1], card: [9, 6, 1], eraser: [5, 3, 1],
  pencil case: [21, 8, 5], pencil sharpener: [4, 3, 3], stapler: [15, 4, 6], hole punch: [12, 10, 7],
  paper clip: [4, 1, 1], tape: [9, 9, 4], glue: [4, 4, 12], calculator: [9, 15, 2], phone: [7, 15, 1], mouse: [6, 11, 4],
  remote control: [5, 18, 2], game controller: [15, 10, 6], earbuds: [6, 5, 3], camera: [13, 9, 9], webcam: [8, 5, 6],
  charger: [7, 5, 3], cable: [22, 16, 3], power strip: [30, 6, 4], battery: [5, 2, 2], usb stick: [6, 2, 1],
  compact disc: [12, 12, 1], circuit board: [11, 8, 2], light bulb: [6, 6, 11], drill: [22, 7, 22],
  tape measure: [8, 4, 7], screw: [4, 1, 1], rope: [24, 20, 6], padlock: [5, 2, 7], dustpan: [24, 30, 8],
  sponge: [11, 7, 4], spray bottle: [10, 7, 26], detergent: [14, 9, 27], lighter: [3, 2, 8], matchbox: [5, 4, 2],
  soap: [9, 6, 3], soap dispenser: [7, 7, 17], shampoo: [7, 5, 21], lotion: [7, 5, 18], deodorant: [5, 4, 13],
  perfume: [6, 4, 11], lipstick: [2, 2, 8], hair dryer: [24, 9, 21], toilet paper: [11, 11, 10], tissue box: [23, 12, 10],
  pill bottle: [5, 5, 8], baby bottle: [6, 6, 18], ball: [15, 15, 15], teddy bear: [25, 20, 30], doll: [14, 9, 30],
  figurine: [8, 7, 14], toy car: [15, 8, 7], toy airplane: [20, 19, 8], toy train: [20, 7, 9], toy robot: [13, 9, 21],
  toy dinosaur: [21, 8, 13], toy gun: [23, 4, 14], rubber duck: [9, 7, 8], puzzle cube: [6, 6, 6], dice: [2, 2, 2],
  playing cards: [7, 9, 2], balloon: [26, 26, 32], dumbbell: [27, 10, 10], wallet: [11, 9, 2], coin: [3, 3, 1],
  key: [7, 4, 1], candle: [7, 7, 13], hourglass: [8, 8, 16], piggy bank: [16, 11, 12], clock: [15, 7, 15]}
appliance: {
  laptop: [33, 24, 22], monitor: [54, 18, 43], television: [100, 20, 63], printer: [44, 37, 24], speaker: [18, 19, 29],
  projector: [30, 24, 10], radio: [27, 11, 17], router: [21, 14, 12], fan: [33, 24, 46], lamp: [27, 27, 48],
  microwave: [50, 38, 29], toaster: [28, 17, 19], blender: [18, 18, 39], mixer: [22, 34, 35], coffee maker: [22, 27, 34],
  rice cooker: [27, 27, 25], kettle: [22, 16, 23], teapot: [23, 15, 15], faucet: [10, 19, 23], iron: [27, 12, 15],
  globe: [28, 28, 38], trophy: [14, 11, 29], watering can: [40, 16, 27], plant: [28, 28, 36], cactus: [13, 13, 22],
  picture frame: [20, 8, 24]}
headwear: {hat: [24, 26, 12], helmet: [22, 27, 17], headphones: [19, 9, 19]}
eyewear: {glasses: [14, 8, 5], sunglasses: [15, 8, 5], face mask: [16, 6, 10]}
shirt: {shirt: [50, 28, 60], sweater: [54, 30, 62], jacket: [56, 32, 68], dress: [46, 30, 95], apron: [44, 26, 75]}
trousers: {pants: [40, 28, 88], trousers: [40, 28, 88], shorts: [42, 28, 44], skirt: [44, 32, 52], belt: [36, 26, 5]}
footwear: {shoe: [10, 28, 10], boot: [11, 28, 24], slipper: [10, 27, 6], sock: [9, 20, 10]}
neckwear: {tie: [8, 2, 45], scarf: [24, 16, 36], necklace: [13, 5, 16]}
wristwear: {watch: [6, 6, 4], bracelet: [7, 7, 3], ring: [2, 2, 2], glove: [13, 13, 12]}
