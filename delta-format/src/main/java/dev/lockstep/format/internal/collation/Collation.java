package dev.lockstep.format.internal.collation;

import java.util.List;
import java.util.Optional;

/**
 * The rules by which text is ordered and cased. It holds all that is needed to apply and to check them without the source.
 *
 * @param isDefault whether it is the database's own, which gives way to any other
 * @param locale that of the order. For MySQL it is the character set.
 * @param ctype the locale of upper and lower case
 * @param rules ICU's tailoring, or MySQL's weights, which are empty where the server cannot give them
 * @param version that of the server's library
 * @param answers what the server made of the {@link CollationSamples}, if there was one to ask
 */
public record Collation(
        String name,
        boolean isDefault,
        Provider provider,
        String locale,
        String ctype,
        String rules,
        String version,
        Optional<Answers> answers) {
    /** The order of code points, with Unicode's case of single characters. */
    public static final Collation CODE_POINT =
            of("C.UTF-8", Provider.BUILTIN, "C.UTF-8").asDefault();

    /** Stores keep these names. */
    public enum Provider {
        BUILTIN,
        LIBC,
        ICU,
        MYSQL
    }

    /**
     * @param sorted some texts in the server's order, a line each
     * @param cased a text, and then its upper, lower and initcap, a line each
     * @param failure why the server could give neither
     */
    public record Answers(String sorted, String cased, Optional<String> failure) {}

    /** One that no server has been asked about. */
    public static Collation of(String name, Provider provider, String locale) {
        return new Collation(name, false, provider, locale, locale, "", "", Optional.empty());
    }

    /** In the server's order, and none if there was no server. */
    public List<String> sortedSamples() {
        return answers.stream().flatMap(each -> each.sorted().lines()).toList();
    }

    public Collation asDefault() {
        return new Collation(name, true, provider, locale, ctype, rules, version, answers);
    }

    @Override
    public String toString() {
        return name;
    }
}
