"""What the sample holds. In each group the learner has not yet reached the last notes."""

from typing import NamedTuple

from .stock import Stock


class Group(NamedTuple):
    deck: str
    kind: Stock
    tag: str
    notes: list[tuple[str, ...]]


# Names are numbered, since a name is shown in place of its picture and must not give the answer away.
PICTURES = {
    "sample-flag-1.png": ["0055a4", "ffffff", "ef4135"],
    "sample-flag-2.png": ["169b62", "ffffff", "ff883e"],
    "sample-flag-3.png": ["000000", "fdda24", "ef3340"],
    "sample-spectrum.png": ["e53935", "fb8c00", "fdd835", "43a047", "1e88e5", "8e24aa"],
}

GROUPS = [
    Group(
        "Geography",
        Stock.BASIC,
        "geography::capitals",
        [
            ("What is the capital of Australia?", "Canberra"),
            ("What is the capital of Canada?", "Ottawa"),
            ("What is the capital of Brazil?", "Brasília"),
            ("What is the capital of Morocco?", "Rabat"),
            ("What is the capital of New Zealand?", "Wellington"),
            ("What is the capital of Vietnam?", "Hanoi"),
            ("What is the capital of Nigeria?", "Abuja"),
            ("What is the capital of Slovenia?", "Ljubljana"),
        ],
    ),
    Group(
        "Geography",
        Stock.BASIC,
        "geography::flags",
        [
            ('Whose flag is this?<br><img src="sample-flag-1.png">', "France"),
            ('Whose flag is this?<br><img src="sample-flag-2.png">', "Ireland"),
            ('Whose flag is this?<br><img src="sample-flag-3.png">', "Belgium"),
        ],
    ),
    Group(
        "Science",
        Stock.CLOZE,
        "science::basics",
        [
            ("At sea level, water freezes at {{c1::0}} °C and boils at {{c2::100}} °C.",),
            ("Sunlight takes about {{c1::eight}} minutes to reach Earth.",),
            ("In DNA, adenine pairs with {{c1::thymine}}, and guanine with {{c2::cytosine}}.",),
            ("The largest planet in the Solar System is {{c1::Jupiter}}.", "Saturn comes second."),
            ("The most plentiful gas in Earth's air is {{c1::nitrogen}}.", "It makes up about 78%."),
            ("The human heart has {{c1::four::how many?}} chambers.", "Two atria and two ventricles."),
        ],
    ),
    Group(
        "Science",
        Stock.TYPE_IN,
        "science::chemistry",
        [
            ("What is the chemical symbol for gold?", "Au"),
            ("What is the chemical symbol for iron?", "Fe"),
            ("What is the chemical symbol for sodium?", "Na"),
            ("What is the chemical symbol for potassium?", "K"),
        ],
    ),
    Group(
        "Science",
        Stock.IMAGE_OCCLUSION,
        "science::light",
        [
            (
                "{{c1::image-occlusion:rect:left=.1667:top=0:width=.1667:height=1:oi=1}}<br>"
                "{{c2::image-occlusion:rect:left=.5:top=0:width=.1667:height=1:oi=1}}",
                '<img src="sample-spectrum.png">',
                "Which colour of the spectrum is hidden?",
                "From long waves to short: red, orange, yellow, green, blue, violet.",
            ),
        ],
    ),
    Group(
        "Spanish",
        Stock.OPTIONAL_REVERSED,
        "spanish::phrases",
        [
            ("¿Cuánto cuesta?", "How much does it cost?", "y"),
            ("Buenos días", "Good morning"),
            ("¿Dónde está la estación?", "Where is the station?", "y"),
            ("Hasta mañana", "See you tomorrow"),
        ],
    ),
    Group(
        "Spanish::Vocabulary",
        Stock.REVERSED,
        "spanish::nouns",
        [
            ("la manzana", "the apple"),
            ("el libro", "the book"),
            ("la ventana", "the window"),
            ("el río", "the river"),
            ("la llave", "the key"),
            ("el queso", "the cheese"),
            ("la nube", "the cloud"),
            ("el árbol", "the tree"),
        ],
    ),
]
