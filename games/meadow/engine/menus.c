/* The team, the bag, the shop and the chest. */
#include "engine.h"

#define LIST (PANEL + 1)

void add_item(u8 item) {
    if (state.bag[item] < MAX_STACK) state.bag[item]++;
}

void earn(u16 money) {
    state.money = state.money > MAX_MONEY - money ? MAX_MONEY : state.money + money;
}

void print_move(u8 y, u8 move, u8 pp) {
    print(2, y, rules.moves[move].name);
    print(11, y, rules.type_names[rules.moves[move].type]);
    print_number(18, y, pp, 2);
}

static void hint_at(const char *hint) {
    open_box();
    print(1, 1, hint);
    print(1, 4, "A: pick  B: back");
}

static void print_money(u8 y) {
    print(1, y, "Coins");
    print_number(18, y, state.money, 5);
}

static u8 choose_creature(u8 prompt, const Creature *creature, u8 count, const char *hint) {
    open_panel("NAME    LV      HP");
    start_menu();
    for (u8 at = 0; at < count; at++, creature++) {
        u8 y = LIST + add_entry(at);
        print(1, y, name_of(creature));
        print_number(10, y, creature->level, 2);
        print_number(14, y, creature->hp, 3);
        put(15, y, '/');
        print_number(18, y, creature->max_hp, 3);
    }
    hint_at(hint);
    return choose(prompt, 0, LIST, 1);
}

u8 choose_member(u8 prompt, const char *hint) {
    return choose_creature(prompt, state.party, state.party_count, hint);
}

static void list_item(u8 item, u16 price) {
    u8 y = LIST + add_entry(item);
    print(1, y, rules.items[item].name);
    if (price) print_number(15, y, price, 3);
    put(17, y, 'x');
    print_number(19, y, state.bag[item], 2);
}

u8 choose_item(void) {
    open_panel("BAG");
    start_menu();
    for (u8 item = 0; item < ITEMS; item++)
        if (state.bag[item]) list_item(item, 0);
    hint_at(state.entry_count ? "Which item?" : "The bag is empty.");
    return choose(BAG_MENU, 0, LIST, 1);
}

static void use_item(u8 item) {
    const Item *used = &rules.items[item];
    u8 member;
    if (used->role == CAPTURES || used->role == KEY_ITEM) {
        say(used->role == CAPTURES ? "Throw it at a weakened wild creature." : "Somebody must want this.");
        return;
    }
    member = choose_member(PARTY_MENU, "Use it on whom?");
    if (member == NONE) return;
    if (used->role != TEACHES) give_medicine(item, member);
    else if (!teach(member, used->amount)) say("Nothing new was learned.");
}

static void run_bag(void) {
    u8 item = choose_item(), verb;
    if (item == NONE) return;
    verb = choose_word(ITEM_MENU, "USE/TOSS/");
    if (verb == 0) use_item(item);
    else if (verb == NONE) return;
    else if (!rules.items[item].price) say("That is too important to toss.");
    else state.bag[item] = 0;
}

static void run_team(void) {
    Creature spare;
    u8 first = choose_member(PARTY_MENU, "Move whom?"), second;
    if (first == NONE) return;
    second = choose_member(PARTY_MENU, "To whose place?");
    if (second == NONE) return;
    copy_creature(&spare, &state.party[first]);
    copy_creature(&state.party[first], &state.party[second]);
    copy_creature(&state.party[second], &spare);
}

void run_start_menu(void) {
    u8 choice;
    open_panel("TRAVELLER");
    print(1, PANEL + 2, area.name);
    print_money(PANEL + 4);
    print(1, PANEL + 6, "Badges");
    print_number(18, PANEL + 6, state.flags[BADGE_FLAGS] + state.flags[BADGE_FLAGS + 1] + state.flags[BADGE_FLAGS + 2], 1);
    choice = choose_word(START_MENU, "TEAM/BAG/");
    if (choice == 0) run_team();
    if (choice == 1) run_bag();
}

/* Each press of A buys one from the stock or, without a stock, sells one. */
static void trade(const u8 *stock) {
    for (u8 cursor = 0;; cursor = state.cursor) {
        u8 item;
        u16 price;
        open_panel(stock ? "BUY" : "SELL");
        start_menu();
        if (stock) for (const u8 *next = stock; *next != NONE; next++) list_item(*next, rules.items[*next].price);
        else for (item = 0; item < ITEMS; item++)
            if (state.bag[item] && rules.items[item].price) list_item(item, rules.items[item].price / 2);
        if (cursor < state.entry_count) state.cursor = cursor;
        hint_at("One at a time.");
        print_money(2);
        item = choose(stock ? BUY_MENU : SELL_MENU, 0, LIST, 1);
        if (item == NONE) return;
        price = rules.items[item].price;
        if (!stock) state.bag[item]--, earn(price / 2);
        else if (state.money < price) say("You are short of coins.");
        else if (state.bag[item] == MAX_STACK) say("You cannot carry more.");
        else state.money -= price, state.bag[item]++;
    }
}

void run_shop(const u8 *stock) {
    u8 choice;
    while ((choice = choose_word(SHOP_MENU, "BUY/SELL/LEAVE/")) < 2) {
        trade(choice ? 0 : stock);
        panel_shown = 0;
        sprites_changed = 1;
    }
}

static void transfer(Creature *from, u8 *from_count, u8 at, Creature *to, u8 *to_count) {
    copy_creature(to + *to_count, from + at);
    ++*to_count;
    for (--*from_count; at < *from_count; at++) copy_creature(from + at, from + at + 1);
}

static u8 others_can_fight(u8 member) {
    for (u8 other = 0; other < state.party_count; other++)
        if (other != member && state.party[other].hp) return 1;
    return 0;
}

void run_chest(void) {
    u8 choice = choose_word(CHEST_MENU, "LEAVE/FETCH/"), at;
    if (choice == 0 && (at = choose_member(PARTY_MENU, "Leave whom?")) != NONE) {
        if (state.store_count == STORE_SIZE) say("There is no room left.");
        else if (!others_can_fight(at)) say("Keep one that can fight.");
        else transfer(state.party, &state.party_count, at, state.store, &state.store_count);
    }
    if (choice == 1 && (at = choose_creature(STORE_MENU, state.store, state.store_count, "Fetch whom?")) != NONE) {
        if (state.party_count == PARTY_SIZE) say("Your team is full.");
        else transfer(state.store, &state.store_count, at, state.party, &state.party_count);
    }
}
