package dev.lockstep.expressions.internal.collation;

import java.util.Locale;

/** @param isDefault whether it is the database's own locale, in which a regular expression keeps ASCII's case even in Turkish */
record LibcLetters(LibcLocale locale, boolean isDefault) implements Letters {
    @Override
    public boolean is(CharacterClass kind, int character) {
        return locale.is(kind.name().toLowerCase(Locale.ROOT), character);
    }

    @Override
    public int upper(int character) {
        return isDefault && character < 0x80 ? Character.toUpperCase(character) : locale.upper(character);
    }

    @Override
    public String upper(String text) {
        return Letters.map(text, locale::upper);
    }

    @Override
    public int lower(int character) {
        return isDefault && character < 0x80 ? Character.toLowerCase(character) : locale.lower(character);
    }

    @Override
    public String lower(String text) {
        return Letters.map(text, locale::lower);
    }
}
