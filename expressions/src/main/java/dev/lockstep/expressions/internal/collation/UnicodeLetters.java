package dev.lockstep.expressions.internal.collation;

/**
 * Characters as PostgreSQL has them in the locale C.UTF-8, from the JVM's tables.
 *
 * @param last the characters after it have neither case nor class, as those beyond ASCII in the locale C
 */
record UnicodeLetters(int last) implements Letters {
    @Override
    public boolean is(CharacterClass kind, int c) {
        return c <= last
                && switch (kind) {
                    case ALNUM -> Character.isAlphabetic(c) || Character.isDigit(c);
                    case ALPHA -> is(CharacterClass.ALNUM, c) && !is(CharacterClass.DIGIT, c);
                    case DIGIT -> c >= '0' && c <= '9';
                    case GRAPH -> is(CharacterClass.PRINT, c) && !is(CharacterClass.SPACE, c);
                    case LOWER -> Character.isLowerCase(c) || Character.toUpperCase(c) != c;
                    case PRINT -> Character.isDefined(c) && !Character.isISOControl(c) && c != 0x2028 && c != 0x2029;
                    case PUNCT -> is(CharacterClass.GRAPH, c) && !is(CharacterClass.ALNUM, c);
                    case SPACE -> (c >= '\t' && c <= '\r') || (c >= ' ' && Character.isWhitespace(c));
                    case UPPER -> Character.isUpperCase(c) || Character.toLowerCase(c) != c;
                };
    }

    @Override
    public int upper(int character) {
        return character <= last ? Character.toUpperCase(character) : character;
    }

    @Override
    public int lower(int character) {
        return character <= last ? Character.toLowerCase(character) : character;
    }
}
