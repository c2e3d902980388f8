package dev.lockstep.format.internal.catalog;

import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Optional;

/** Tells what a name in a query stands for. */
@FunctionalInterface
public interface Catalog {
    Catalog EMPTY = name -> Optional.empty();

    /** The relation that a name means. Its own name may be fuller than the one asked for. */
    Optional<Relation> find(RelationName name);

    /** The names of the relations that it knows of, to suggest in place of a misspelt one. */
    default List<String> names() {
        return List.of();
    }

    /** Whether it only replaces a missing CREATE TABLE. A table that is declared or stored then takes precedence. */
    default boolean isFallback() {
        return false;
    }

    /** The enum that a name means. */
    default Optional<Type> findType(RelationName name) {
        return Optional.empty();
    }

    /** The ways in which views of a table could differ from the source's own answers. */
    default List<Caveat> caveats(RelationName table) {
        return List.of();
    }

    /**
     * Checks the source, and these uses of its tables, without creating anything. A finding blocks if the capture would be
     * wrong or would harm the source.
     */
    default List<Finding> examine(List<TableUse> uses) {
        return List.of();
    }

    /** SQL scripts that the source does not need but would gain from. Each starts with a comment that says how. */
    default List<String> optionalScripts() {
        return List.of();
    }

    default SourceLocale locale() {
        return SourceLocale.NEUTRAL;
    }
}
