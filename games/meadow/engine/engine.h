/* What the engine's modules offer each other. */
#include "records.h"

extern __at(0xC000) u8 sprites[160];
extern __at(0xC100) State state;
extern __at(0xC400) Rules rules;
extern __at(0xCC00) Area area;

/* hardware.c */
enum { PAD_RIGHT = 1, PAD_LEFT = 2, PAD_UP = 4, PAD_DOWN = 8, PAD_A = 16, PAD_B = 32, PAD_START = 128 };
#define FIELD_MAP ((u8 *)0x9800)
#define TEXT_MAP ((u8 *)0x9C00)
#define SCENERY_TILES ((u8 *)0x8800) /* terrain in the field, pictures in a battle */
#define FIRST_SCENERY 128
extern volatile u8 held, pressed;
extern u8 scroll_x, scroll_y, window_top, panel_shown, sprites_changed;
void power_on(void);
void next_frame(void);
void pause(u8 frames);
u8 await(u8 prompt, u8 buttons);
void poke(u8 *video, u8 value);
void load(void *to, const Span *span);
void fade_out(void);
void fade_in(void);
u8 random(void);

/* text.c. Rows 0-5 of the text map are the box, and the twelve from PANEL on cover the field. */
#define PANEL 8
enum { RULE = 1, SIDE, CORNERS, ARROW = CORNERS + 4, MORE, BAR };
extern const char *heading;
extern u16 number;
void put(u8 x, u8 y, u8 tile);
void print(u8 x, u8 y, const char *text);
void print_number(u8 last_x, u8 y, u16 value, u8 width);
void open_box(void);
void close_box(void);
void open_panel(const char *title);
void show(const char *text, const char *first, const char *second);
void tell(const char *text, const char *first, const char *second);
void say(const char *text);
u8 ask(const char *text);
void start_menu(void);
u8 add_entry(u8 entry);
u8 choose(u8 prompt, u8 x, u8 y, u8 columns);
u8 choose_word(u8 prompt, const char *words);

/* creatures.c */
const char *name_of(const Creature *creature);
void create(Creature *creature, u8 species, u8 level);
void copy_creature(Creature *to, const Creature *from);
void heal_party(void);
u8 first_conscious(void);
u8 knows(const Creature *creature, u8 move);
u8 teach(u8 member, u8 move);
void gain_experience(u8 member, u16 amount);
u8 give_medicine(u8 item, u8 member);

/* menus.c */
void print_move(u8 y, u8 move, u8 pp);
u8 choose_member(u8 prompt, const char *hint);
u8 choose_item(void);
void add_item(u8 item);
void earn(u16 money);
void run_start_menu(void);
void run_shop(const u8 *stock);
void run_chest(void);

/* battle.c */
void draw_picture(u8 slot, u8 x, u8 y, u8 width);
void load_picture(u8 slot, u8 picture);
u8 fight(u8 kind, const u8 *foes);

/* script.c */
void run_script(u8 index);

/* field.c */
extern Place refuge;
void draw_sprites(void);
void return_to_field(void);
void black_out(void);
