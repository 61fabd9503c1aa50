"""An open supply of names, so that a reader has to find a name by its place in the sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]


def _listed(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


# Things stand on these.
SURFACES = _listed("""
    table, desk, counter, shelf, floor, wall, ground, countertop, workbench, bench, bed, sofa, couch, carpet,
    rug, tabletop, worktop, coffee table, dining table, kitchen table, kitchen counter, bookshelf, nightstand,
    windowsill, side table""")
FURNITURE = _listed("""
    chair, armchair, stool, cabinet, cupboard, drawer, wardrobe, closet, dresser, fridge, refrigerator, sink,
    stove, oven, door, window, ceiling, rack, stand, cart, trolley, kitchen island, sideboard, bookcase,
    mantel, fireplace, whiteboard, board, hook, ledge, tv stand, ottoman, radiator, stairs, bathtub, mat,
    tablecloth, seat, workspace, pegboard, dishwasher, shelving unit""")
HOLDERS = _listed("""
    bowl, plate, box, basket, tray, cup, mug, glass, jar, pot, pan, vase, bag, bin, bucket, dish, saucer,
    container, cutting board, toolbox, backpack, pencil case, fruit bowl, crate, napkin, book, holder""")
PARTS = _listed("""
    handle, lid, cap, label, cover, logo, button, knob, leg, strap, screen, top, frame, stripe, sticker,
    wheel, door, drawer, cushion, leaf, sleeve, shade, base, tip, cord, pocket""")
CLOTHES = _listed("""
    hat, cap, shirt, t-shirt, jacket, coat, sweater, hoodie, dress, scarf, tie, glasses, sunglasses, watch,
    glove, helmet, mask, apron, shoe, jeans, trousers, shorts, backpack, ring, headphones, top, jumper""")
PEOPLE = _listed("""
    person, person, person, man, man, man, woman, woman, guy, lady, girl, boy, child, kid, worker, user""")
MODIFIERS = _listed("""
    wooden, plastic, metal, glass, paper, ceramic, leather, steel, cardboard, rubber,
    round, square, striped, shiny, folded, electric, toy, kitchen, coffee, tea, water, wine,
    baby, dog, travel, sports, transparent, clear, long, flat, fluffy, stuffed, cooking, cutting, measuring,
    wireless, usb, stainless steel, wood, wicker, cotton, wool, porcelain, marble, cast iron,
    disposable, reusable, decorative, framed, potted, portable, folding, rolling,
    reading, office, desk, table, wall, floor, ceiling, hand, gaming, cleaning, frozen, sliced,
    rectangular, thick, thin""")
# Nothing that a camera sees.
NOTIONS = _listed("""
    meeting, appointment, reservation, flight, email, message, account, password, payment, bill, order,
    delivery, schedule, deadline, reminder, alarm, song, movie, show, playlist, recipe, job, salary, tax,
    loan, insurance, balance, credit, fee, discount, price, vacation, holiday, trip, traffic, route, weather,
    news, update, problem, reason, way, chance, idea, plan, question, answer, difference, rule, law, option,
    result, score, event, party, wedding, lesson, exam, homework, project, task, todo list, shopping list,
    status, limit, error, setting, connection, signal, wifi, website, app, noise, sound, smell, feeling,
    dream, joke, story, language, word, address, restaurant, hotel, airport, store, pharmacy, hospital, bank,
    gym, school, service, advice, information, mistake, purpose, future, history, risk, cure, secret, habit,
    hobby, warranty, subscription""")

_BRANDS = _listed("""
    pepsi, coca cola, sprite, fanta, nescafe, nike, adidas, lego, samsung, sony, apple, dell, logitech, ikea,
    starbucks, heinz, nutella, pringles, lay's, campbell's, colgate, nivea, bosch, sharpie, post-it, oreo,
    hp""")
# What a vocabulary leaves out: other words for its things, kinds of thing, and people.
_OTHERS = _listed("""
    remote, tv, cell phone, smartphone, iphone, ipad, computer, pc, mobile, tin, flask, tumbler, saucepan,
    wok, donut, soda, beer, juice, milk, water, coffee, tea, rice, sugar, salt, flour, jam, cereal, snack,
    biscuit, torch, spanner, trowel, mallet, chisel, multimeter, duct tape, highlighter, binder, diary, file,
    paper, map, painting, picture, photo, photograph, sign, statue, ornament, sculpture, blind, heater, duvet,
    sheet, purse, t-shirt, hoodie, coat, jeans, sneaker, cap, cube, cube, cube, block,
    lid, cylinder, sphere, brick, stick, stone,
    wire, plug, switch, fruit, vegetable, tool, toy, food, drink, device, machine, appliance, utensil,
    furniture, animal, bird, person, person, person, man, woman, child, kid, boy, girl, guy, baby, lady,
    human, hand, robot, gripper, hair, car, flag, tree, ticket, letter, package, receipt, medicine, money,
    screw, nail, lock, game, puzzle""")
# These pass for attributes or for grammar.
_AWKWARD = _listed("""
    orange, orange, orange, orange, orange, orange, orange juice, orange juice, can, can, can, light, light,
    tin can, back scratcher, tank top, top, watch, safe, stand, match, saw, scale, notice, pointer,
    counter top, light bulb, night light, lamp shade, coloring book, name tag, place mat, back pack,
    front door, first aid kit, 10 mm socket, 9 volt battery, 2 litre bottle, tape measure, hot plate,
    pair, drill, brush, iron, tape, plant, drink, box, clamp, mop""")
_AMOUNTS = _listed("""
    can, bottle, box, bag, cup, glass, jar, bowl, piece, slice, roll, pack, stack, bunch, tube, carton, loaf,
    bar, pile, set, packet""")
_SYLLABLES = [onset + vowel for onset in (*"bdfgklmnprstvz", "sh", "pl", "gr", "sn") for vowel in "aeiou"]
_NOUNLIKE = re.compile(r"[a-z]{4,}(?<!s)(?<!ly)(?<!ed)(?<!ing)(?<!est)")


class Names:
    """Names built from a `household` vocabulary and from the words of a `dictionary`."""

    def __init__(self, household: Sequence[str] = HOLDERS, dictionary: Iterable[str] = ()) -> None:
        self._household = household
        self._dictionary = sorted(word for word in dictionary if word.isascii() and len(word) > 2) or _BRANDS
        self._nouns = list(filter(_NOUNLIKE.fullmatch, self._dictionary)) or household

    def thing(self, rng: np.random.Generator) -> str:
        """The plain name of something real."""
        return pick(rng, pick(rng, (*[self._household] * 7, _OTHERS, _OTHERS, SURFACES + FURNITURE)))

    def word(self, rng: np.random.Generator) -> str:
        """Any word that could be a noun."""
        return pick(rng, self._nouns)

    def lookalike(self, word: str, rng: np.random.Generator) -> str:
        """A word of any kind that starts as `word` does."""
        first, last = (bisect_left(self._dictionary, word[:2] + end) for end in ("", "{"))
        return min((pick(rng, self._dictionary[first:last] or [word]) for _ in range(4)), key=len)

    def draw(self, rng: np.random.Generator) -> str:
        """A name of one to five words."""
        name, word, modifier = self.thing(rng), self.word(rng), pick(rng, MODIFIERS)
        first = pick(rng, (word, pick(rng, self._dictionary), pick(rng, _BRANDS)))
        invented = "".join(pick(rng, _SYLLABLES) for _ in range(rng.integers(2, 4)))
        content = pick(rng, (name, name, word, f"{first} {name}", pick(rng, _BRANDS)))
        forms = (
            *(name,) * 14,
            pick(rng, _AWKWARD),
            *(word, f"{modifier} {name}") * 2,
            f"{first} {name}",
            pick(rng, (f"{name.split()[-1]} {word}", f"{modifier} {first} {name}", f"{first} {name}")),
            pick(rng, (f"{pick(rng, MODIFIERS)} {modifier} {name}", name.split()[-1])),
            f"{self.thing(rng).split()[0].replace('orange', 'citrus')} {name}",
            f"{pick(rng, _AMOUNTS)} of {content}",
            invented + pick(rng, ("le", "n", "r", "t", "ma")),
        )
        return pick(rng, forms)
