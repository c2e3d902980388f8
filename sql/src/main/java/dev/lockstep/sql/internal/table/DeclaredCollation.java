package dev.lockstep.sql.internal.table;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A flow's CREATE COLLATION.
 *
 * @param collation is absent for a nondeterministic one, which calls different strings equal
 */
public record DeclaredCollation(RelationName name, Optional<Collation> collation) {
    private static final Set<String> FALSE = Set.of("false", "off", "0");

    /** The cursor stands after the statement's first two words. */
    static DeclaredCollation read(Tokens tokens, Function<RelationName, Optional<Collation>> known) {
        tokens.take("if not exists");
        RelationName name = tokens.relationName();
        if (tokens.take("from")) {
            return new DeclaredCollation(
                    name,
                    known.apply(tokens.relationName())
                            .map(model -> new Collation(
                                    name.name(),
                                    false,
                                    model.provider(),
                                    model.locale(),
                                    model.ctype(),
                                    model.rules(),
                                    "",
                                    Optional.empty())));
        }
        Map<String, String> options = new HashMap<>();
        tokens.expect("(");
        do {
            options.put(tokens.next().value(), tokens.take("=") ? tokens.next().value() : "true");
            tokens.skipItem();
        } while (tokens.take(","));
        String locale = options.getOrDefault("locale", "C");
        Collation.Provider provider =
                switch (options.getOrDefault("provider", "libc").toLowerCase(Locale.ROOT)) {
                    case "icu" -> Collation.Provider.ICU;
                    case "builtin" -> Collation.Provider.BUILTIN;
                    default -> Collation.Provider.LIBC;
                };
        Collation collation = new Collation(
                name.name(),
                false,
                provider,
                options.getOrDefault("lc_collate", locale),
                options.getOrDefault("lc_ctype", locale),
                options.getOrDefault("rules", ""),
                "",
                Optional.empty());
        boolean isLoose =
                FALSE.contains(options.getOrDefault("deterministic", "").toLowerCase(Locale.ROOT));
        return new DeclaredCollation(name, isLoose ? Optional.empty() : Optional.of(collation));
    }

    /** A name without a schema and the same one in {@code public} mean one thing. */
    public boolean answersTo(RelationName asked) {
        return name.name().equals(asked.name())
                && Objects.requireNonNullElse(name.schema(), "public")
                        .equals(Objects.requireNonNullElse(asked.schema(), "public"));
    }

    /** A statement that declares the same and needs no other, on a line of its own. */
    public String sql() {
        return collation
                .map(rules -> "CREATE COLLATION "
                        + (name.schema() == null ? "" : quoted('"', name.schema()) + ".") + quoted('"', name.name())
                        + " (provider = " + rules.provider() + ", lc_collate = " + quoted('\'', rules.locale())
                        + ", lc_ctype = " + quoted('\'', rules.ctype()) + ", rules = " + quoted('\'', rules.rules())
                        + ");\n")
                .orElse("");
    }

    private static String quoted(char mark, String text) {
        return mark + text.replace("" + mark, "" + mark + mark) + mark;
    }
}
