package dev.lockstep.expressions.internal.collation;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What a collation calls upper and lower case, a letter, a space and so on. Any thread may use it. */
public final class TextCase extends CollationRule {
    /** Unicode's case of single characters, as in the locale C.UTF-8. */
    public static final TextCase UNICODE =
            new TextCase("C.UTF-8", "Unicode", new UnicodeLetters(Character.MAX_CODE_POINT));

    private static final Letters ASCII = new UnicodeLetters(0x7F);
    private static final Map<Collation, TextCase> AVAILABLE = new ConcurrentHashMap<>();

    private final Letters letters;

    private TextCase(String name, String signature, Letters letters) {
        super(name, "case of " + signature, Optional.empty());
        this.letters = letters;
    }

    private TextCase(Collation collation, String problem) {
        this(collation, unavailable(collation, collation.ctype(), problem));
    }

    private TextCase(Collation collation, Supplier<LockstepException> refusal) {
        super(collation.name(), "no case of " + collation.name(), Optional.of(refusal));
        this.letters = ASCII;
    }

    /** Never fails. If this machine lacks the collation, the result fails when it is used. */
    public static TextCase of(Collation collation) {
        TextCase known = AVAILABLE.get(collation);
        if (known == null) {
            known = failedAtSource(collation)
                    .map(refusal -> new TextCase(collation, refusal))
                    .orElseGet(() -> load(collation));
            if (known.isAvailable()) {
                AVAILABLE.put(collation, known);
            }
        }
        return known;
    }

    private static TextCase load(Collation collation) {
        String ctype = collation.ctype();
        if (collation.provider() == Collation.Provider.ICU) {
            return checked(collation, Icu.version(), Icu.letters(ctype, true));
        } else if (ctype.equals("C") || ctype.equals("POSIX")) {
            return new TextCase(collation.name(), "ASCII", ASCII);
        } else if (ctype.equals("PG_UNICODE_FAST")) {
            return checked(collation, Icu.version(), Icu.letters("und", false));
        }
        // Nearly all of libc's locales have the same case, and then it does not matter whether this machine has them.
        boolean isPlain = collation.provider() != Collation.Provider.LIBC
                || LibcLocale.isC(ctype)
                || (collation.answers().isPresent() && agrees(UNICODE.letters, collation));
        return isPlain
                ? UNICODE
                : LibcLocale.open(ctype)
                        .map(locale -> checked(
                                collation,
                                LibcLocale.version(),
                                Optional.of(new LibcLetters(locale, collation.isDefault()))))
                        .orElseGet(() -> checked(collation, "", Optional.empty()));
    }

    private static TextCase checked(Collation collation, String libraryVersion, Optional<Letters> letters) {
        if (letters.isEmpty()) {
            return new TextCase(collation, "which this machine lacks");
        }
        return agrees(letters.get(), collation)
                ? new TextCase(
                        collation.name(),
                        String.join(
                                " ", providerTag(collation), collation.ctype(), collation.version(), libraryVersion),
                        letters.get())
                : new TextCase(collation, "whose upper and lower case differ between the source and this machine");
    }

    private static boolean agrees(Letters letters, Collation collation) {
        return collation.answers().stream().allMatch(answers -> {
            String text = answers.cased().lines().findFirst().orElse("");
            return answers.cased()
                    .equals(String.join(
                            "\n", text, letters.upper(text), letters.lower(text), letters.capitalize(text)));
        });
    }

    public Letters letters() {
        requireAvailable();
        return letters;
    }
}
