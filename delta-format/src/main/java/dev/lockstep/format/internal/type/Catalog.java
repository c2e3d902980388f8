package dev.lockstep.format.internal.type;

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

    /** The enum that a name means. */
    default Optional<Type> findType(RelationName name) {
        return Optional.empty();
    }

    /** Refuses tables of this catalog that cannot be captured correctly and harmlessly. Creates nothing. */
    default void requireCapturable(List<Relation> tables) {}
}
