package dev.lockstep.format.internal.catalog;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.RelationName;
import java.util.Map;
import java.util.Optional;

/** The time zone and the collations that a fresh session of a source gets. The defaults are those of files and topics. */
public interface SourceLocale {
    SourceLocale NEUTRAL = new SourceLocale() {};

    /** As PostgreSQL's {@code SET timezone} takes it. */
    default String timeZone() {
        return "UTC";
    }

    default FormatSymbols formatSymbols() {
        return FormatSymbols.C;
    }

    /** That of literals, and of any column that {@link #collations} leaves out. */
    default Collation defaultCollation() {
        return Collation.CODE_POINT;
    }

    /**
     * The collation of each column that has one, by the column's name.
     *
     * @param relation the full name of a table or view that {@link Catalog#find} has given
     */
    default Map<String, Collation> collations(RelationName relation) {
        return Map.of();
    }

    /** The source's collation that a {@code COLLATE} clause names. */
    default Optional<Collation> findCollation(RelationName name) {
        return Optional.empty();
    }
}
