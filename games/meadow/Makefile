# Rebuilds engine.bin. Needs SDCC 4.2 (Debian: apt install sdcc).
BUILD ?= build
ENGINE ?= engine.bin

# crt0 and hardware come first: they switch banks, so they must lie in the fixed one.
MODULES = crt0 hardware text creatures menus battle script field
OBJECTS = $(MODULES:%=$(BUILD)/%.rel)

$(ENGINE): $(OBJECTS)
	sdcc -msm83 --no-std-crt0 --code-loc 0x0200 --data-loc 0xDC00 -o $(BUILD)/engine.ihx $^
	makebin -Z -yN -yn MEADOW -yt 0x19 -yo 2 $(BUILD)/engine.ihx $@

$(BUILD)/%.rel: engine/%.c engine/engine.h engine/records.h | $(BUILD)
	sdcc -msm83 --Werror -c -o $@ $<

$(BUILD)/%.rel: engine/%.s | $(BUILD)
	sdasgb -o $@ $<

$(BUILD):
	mkdir -p $@
