package dev.lockstep.spi.internal.source;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Schema;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * How a table's new definition continues the one that the store gave out.
 *
 * @param formerNames by new column, the old column that it continues. A column that is not listed is new.
 * @param heirs by a name that no column has now, the new column that had it last, where that does not continue the old one. A view
 *     that knows the name reads that column. It is empty if the column is gone, or may be one of several.
 * @param renamedLabels by new column, the new text of each enum label that was renamed. Any other label keeps its text.
 * @param collations by new column, the collation of each that has one. Without them, the columns keep those that they had.
 * @param cause for people, as in "the column total has another type"
 */
public record Redefinition(
        Map<String, String> formerNames,
        Map<String, Optional<String>> heirs,
        Map<String, Map<String, String>> renamedLabels,
        Optional<Map<String, Collation>> collations,
        String cause) {
    public Redefinition {
        formerNames = Map.copyOf(formerNames);
        heirs = Map.copyOf(heirs);
        renamedLabels = Map.copyOf(renamedLabels);
        collations = collations.map(Map::copyOf);
    }

    public Redefinition(Map<String, String> formerNames, Map<String, Map<String, String>> renamedLabels, String cause) {
        this(formerNames, Map.of(), renamedLabels, Optional.empty(), cause);
    }

    public Redefinition withCollations(Map<String, Collation> present) {
        return new Redefinition(formerNames, heirs, renamedLabels, Optional.of(present), cause);
    }

    public Redefinition withHeirs(Map<String, Optional<String>> passedOn) {
        return new Redefinition(formerNames, passedOn, renamedLabels, collations, cause);
    }

    /** Each column continues the old one of its name. */
    public static Redefinition byName(Schema before, Schema after, String cause) {
        Map<String, String> same = after.names().stream()
                .filter(before.names()::contains)
                .collect(Collectors.toMap(Function.identity(), Function.identity(), (first, second) -> first));
        return new Redefinition(same, Map.of(), cause);
    }
}
