; Start-up and interrupts.
        .module crt0
        .globl  _main, _on_vblank

        .area   _HEADER (ABS)
        .org    0x40
        jp      vblank

        .org    0x48            ; the window's first line: no sprite is drawn over text
        push    hl
        ld      hl, #0xFF40
        res     1, (hl)
        pop     hl
        reti

        .org    0x100
        nop
        jp      start

        .org    0x150
start:  di
        ld      sp, #0xE000
        ld      hl, #0xC000
1$:     xor     a
        ld      (hl+), a
        ld      a, h
        cp      #0xE0
        jr      nz, 1$
        ld      hl, #dma        ; only high RAM can be run during a transfer
        ld      bc, #0x0A80
2$:     ld      a, (hl+)
        ldh     (c), a
        inc     c
        dec     b
        jr      nz, 2$
        jp      _main

dma:    ld      a, #0xC0
        ldh     (0x46), a
        ld      a, #40
3$:     dec     a
        jr      nz, 3$
        ret

vblank: push    af
        push    bc
        push    de
        push    hl
        call    _on_vblank
        pop     hl
        pop     de
        pop     bc
        pop     af
        reti

        .area   _CODE
        .area   _HOME
        .area   _INITIALIZER
        .area   _GSINIT
        .area   _GSFINAL
        .area   _DATA
        .area   _INITIALIZED
