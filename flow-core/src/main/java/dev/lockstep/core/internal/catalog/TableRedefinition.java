package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.collation.Collation;
import java.util.Map;
import java.util.Optional;

/**
 * A table on both sides of a snapshot or of a new definition, which its views must follow.
 *
 * @param successors by old column, the new column that continues it. A column that is not listed is gone.
 * @param heirs see {@link dev.lockstep.spi.internal.source.Redefinition#heirs}
 * @param renamedLabels by new column, the new text of each enum label that was renamed
 * @param collations by new column, if the source has said
 * @param cause for people, should a view need a repair
 */
public record TableRedefinition(
        StoredTable before,
        StoredTable after,
        Map<String, String> successors,
        Map<String, Optional<String>> heirs,
        Map<String, Map<String, String>> renamedLabels,
        Optional<Map<String, Collation>> collations,
        String cause) {
    public TableRedefinition {
        successors = Map.copyOf(successors);
    }
}
