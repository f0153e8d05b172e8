/* The records in the cartridge and in memory. ../layout.py mirrors them field for field. */
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned int u16;

#define NONE 0xFF
#define PARTY_SIZE 6
#define STORE_SIZE 10
#define MAX_FOES 4
#define MAX_LEVEL 50
#define MAX_STACK 99
#define MAX_MONEY 60000
#define TYPES 6
#define SPECIES 12
#define MOVES 16
#define ITEMS 16
#define MAX_AREAS 56
#define MAX_THINGS 16
#define MAX_EXITS 12
#define FLAGS 128
#define MESSAGE_SIZE 160

enum { UP, DOWN, LEFT, RIGHT };
enum { WALL, FLOOR, GRASS, LEDGE, WATER = LEDGE + 4, COUNTER, BRAMBLE };
enum { PLAIN_HIT, FIRST, DRAIN, CUT };
enum { HEALS, REVIVES, CAPTURES, TEACHES, KEY_ITEM };
enum { PERSON, TRAINER, HEALER, SHOP, ITEM, SIGN, STORAGE };
enum { NO_BATTLE, WILD_BATTLE, TRAINER_BATTLE };
enum { NEVER, STARTER_FLAG, BADGE_FLAGS, CHAMPION_FLAG = BADGE_FLAGS + 3 };

/* What the game is waiting for. */
enum {
    BOOTING, TITLE, FREE, WALKING, BUSY, TEXT, QUESTION, COMMAND, REPLACE, FORGET, SHOP_MENU,
    START_MENU, BAG_MENU, ITEM_MENU, PARTY_MENU, MOVE_MENU, BUY_MENU, SELL_MENU, CHEST_MENU, STORE_MENU
};

typedef struct { u8 bank; u16 address, size; } Span;
typedef struct { u8 area, x, y; } Place;
typedef struct { char name[9]; u8 type, power, accuracy, pp, effect; } Move;
typedef struct { char name[13]; u8 role, amount; u16 price; } Item;

typedef struct {
    char name[8];
    u8 type, hp, attack, defense, speed, experience;
    u8 learn_levels[6], learn_moves[6];
} Species;

typedef struct {
    Span font, sprites, terrain, story, pictures[SPECIES + 1], areas[MAX_AREAS];
    Place start;
    u8 area_count;
    u8 roles[32];           /* of each terrain tile */
    u8 chart[TYPES][TYPES]; /* [move][defender], in halves */
    char type_names[TYPES][6];
    Move moves[MOVES];      /* the first is used when no PP is left, and marks an empty slot */
    Species species[SPECIES];
    Item items[ITEMS];
    char prologue[MESSAGE_SIZE];
} Rules;

typedef struct {
    char name[17];
    u8 kind, look, x, y, facing, wanders;
    u8 sight, calm_flag; /* it stops whoever comes this near in front of it, until the flag is set */
    u8 done_flag, asked_flag, gone_flag;
    u8 goods[8];         /* species and level in turn, or items; NONE ends them */
    u16 script;
} Thing;

typedef struct { u8 x, y, push; Place to; } Exit;

typedef struct {
    char name[19];
    u8 width, height, border, outdoors, encounter_rate, thing_count, exit_count;
    u8 wild_species[4], wild_levels[4];
    Exit exits[MAX_EXITS];
    Thing things[MAX_THINGS];
    u8 data[1]; /* the tiles, row by row, and then the scripts */
} Area;

typedef struct {
    u8 species, level, hp, max_hp, attack, defense, speed;
    u16 experience;
    u8 moves[4], pp[4];
} Creature;

typedef struct { u8 x, y, facing; } Actor;

typedef struct {
    u8 prompt, cursor, columns, entry_count, entries[ITEMS];
    u8 battle, active, foe, foe_count, pupil, lesson;
    u8 loading; /* `here` and `actors` are being replaced, for `arrival` */
    Place arrival, here;
    u8 facing, speaker, message_count;
    u16 money;
    u8 party_count, store_count;
    Creature party[PARTY_SIZE], store[STORE_SIZE], foes[MAX_FOES];
    u8 bag[ITEMS], flags[FLAGS];
    Actor actors[MAX_THINGS];
    char message[MESSAGE_SIZE];
} State;
