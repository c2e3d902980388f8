package dev.lockstep.expressions.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UCharacterCategory;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RawCollationKey;
import com.ibm.icu.text.RuleBasedCollator;
import com.ibm.icu.util.ULocale;
import com.ibm.icu.util.VersionInfo;
import dev.lockstep.format.internal.collation.Collation;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * ICU's collations, through ICU4J.
 *
 * @param breaksWords whether {@code initcap} finds words by ICU's rules, to which "o'neil" is one
 */
record Icu(ULocale locale, boolean breaksWords) implements Letters {
    private static final Set<Integer> SEPARATORS =
            Set.of((int) UCharacterCategory.SPACE_SEPARATOR, (int) UCharacterCategory.LINE_SEPARATOR, (int)
                    UCharacterCategory.PARAGRAPH_SEPARATOR);
    private static final Set<Integer> PUNCTUATION = Set.of(
            (int) UCharacterCategory.DASH_PUNCTUATION,
            (int) UCharacterCategory.START_PUNCTUATION,
            (int) UCharacterCategory.END_PUNCTUATION,
            (int) UCharacterCategory.CONNECTOR_PUNCTUATION,
            (int) UCharacterCategory.OTHER_PUNCTUATION,
            (int) UCharacterCategory.INITIAL_PUNCTUATION,
            (int) UCharacterCategory.FINAL_PUNCTUATION);

    static String version() {
        return VersionInfo.ICU_VERSION.getMajor() + "." + VersionInfo.ICU_VERSION.getMinor();
    }

    /** Nothing for an unknown language, for which ICU would quietly take its root locale. */
    private static Optional<ULocale> find(String name) {
        ULocale locale = new ULocale(name);
        String language = locale.getLanguage();
        return Optional.of(locale)
                .filter(unused -> List.of("", "und", "root").contains(language)
                        || List.of(ULocale.getISOLanguages()).contains(language)
                        || Stream.of(ULocale.getAvailableLocales())
                                .anyMatch(known -> known.getLanguage().equals(language)));
    }

    static Optional<Letters> letters(String name, boolean breaksWords) {
        return find(name).map(locale -> new Icu(locale, breaksWords));
    }

    /** Nothing if ICU refuses the locale's options or the rules. */
    static Optional<Sorter> sorter(Collation collation) {
        return find(collation.locale())
                .flatMap(locale -> collator(locale, collation))
                .map(collator -> new Sorter(
                        text -> {
                            RawCollationKey key = collator.getRawCollationKey(new String(text, UTF_8), null);
                            return Arrays.copyOf(key.bytes, key.size - 1);
                        },
                        Comparator.comparing(text -> new String(text, UTF_8), collator)));
    }

    private static Optional<Collator> collator(ULocale locale, Collation collation) {
        try {
            RuleBasedCollator plain = (RuleBasedCollator) Collator.getInstance(locale);
            RuleBasedCollator tailored =
                    collation.rules().isEmpty() ? plain : new RuleBasedCollator(plain.getRules() + collation.rules());
            return Optional.of(
                    IcuCorrections.apply(tailored, collation.sortedSamples()).freeze());
        } catch (Exception refused) {
            return Optional.empty();
        }
    }

    @Override
    public boolean is(CharacterClass kind, int c) {
        return switch (kind) {
            case ALNUM -> UCharacter.isLetterOrDigit(c);
            case ALPHA -> UCharacter.isLetter(c);
            case DIGIT -> UCharacter.isDigit(c);
            case GRAPH ->
                (UCharacter.isPrintable(c) || UCharacter.getType(c) == UCharacterCategory.PRIVATE_USE)
                        && !SEPARATORS.contains(UCharacter.getType(c));
            case LOWER -> UCharacter.isLowerCase(c);
            case PRINT -> UCharacter.isPrintable(c);
            case PUNCT -> PUNCTUATION.contains(UCharacter.getType(c));
            case SPACE -> UCharacter.isWhitespace(c) || UCharacter.isUWhiteSpace(c);
            case UPPER -> UCharacter.isUpperCase(c);
        };
    }

    @Override
    public int upper(int character) {
        return UCharacter.toUpperCase(character);
    }

    @Override
    public String upper(String text) {
        return UCharacter.toUpperCase(locale, text);
    }

    @Override
    public int lower(int character) {
        return UCharacter.toLowerCase(character);
    }

    @Override
    public String lower(String text) {
        return UCharacter.toLowerCase(locale, text);
    }

    @Override
    public String capitalize(String text) {
        return breaksWords ? UCharacter.toTitleCase(locale, text, null) : Letters.super.capitalize(text);
    }

    @Override
    public String title(int character) {
        return UCharacter.toTitleCase(locale, Character.toString(character), null);
    }
}
