package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names in PostgreSQL's {@code pg_collation}, for a flow that has no server to ask. */
public final class PredefinedCollations {
    private static final String ICU_SUFFIX = "-x-icu";
    private static final Pattern LIBC_NAME =
            Pattern.compile("(?:C|[a-z]{2,3}_[A-Z]{2})(?:\\.[\\w-]+)?(?:@\\w+)?|POSIX");

    private PredefinedCollations() {}

    /** What a name means in a PostgreSQL that has imported its system's locales. */
    public static Optional<Collation> find(RelationName qualified) {
        String name = qualified.name();
        if (qualified.schema() != null && !qualified.schema().equals("pg_catalog")) {
            return Optional.empty();
        } else if (name.endsWith(ICU_SUFFIX)) {
            return Optional.of(
                    Collation.of(name, Collation.Provider.ICU, name.substring(0, name.length() - ICU_SUFFIX.length())));
        }
        return Optional.ofNullable(
                switch (name) {
                    case "ucs_basic" -> Collation.of(name, Collation.Provider.BUILTIN, "C");
                    case "pg_c_utf8" -> Collation.of(name, Collation.Provider.BUILTIN, "C.UTF-8");
                    case "pg_unicode_fast" -> Collation.of(name, Collation.Provider.BUILTIN, "PG_UNICODE_FAST");
                    case "unicode" -> Collation.of(name, Collation.Provider.ICU, "und");
                    default ->
                        LIBC_NAME.matcher(name).matches() ? Collation.of(name, Collation.Provider.LIBC, name) : null;
                });
    }
}
