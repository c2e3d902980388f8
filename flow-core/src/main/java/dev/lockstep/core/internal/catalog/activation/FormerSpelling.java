package dev.lockstep.core.internal.catalog.activation;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.EnumSpellings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Lets a rebuilt view keep SQL that was written before some renames. A column goes by its old name, unless another column has
 * that name now.
 */
final class FormerSpelling {
    private final ViewInputs former;
    private final TableRequests tables;
    private final Map<RelationName, Relation> present = new HashMap<>();

    /** By table and then by present name, the old names that are in use. */
    private final Map<RelationName, Map<String, String>> oldNames = new HashMap<>();

    /** @param former the view that had the same SQL, if there is one */
    FormerSpelling(Optional<StoredView> former, TableRequests tables) {
        this.former = former.map(StoredView::inputs).orElse(ViewInputs.NONE);
        this.tables = tables;
    }

    EnumSpellings enums() {
        return former.enums();
    }

    /** A table under the names that the SQL has for its columns. */
    Relation known(Relation table) {
        Map<String, String> old = new HashMap<>();
        for (Relation relation : former.bound()) {
            former.table(relation.name())
                    .filter(binding -> tables.names().nameOf(binding.number()).equals(table.name()))
                    .ifPresent(binding -> binding.laterNames().keySet().stream()
                            .filter(column -> !table.schema().names().contains(column))
                            .forEach(column -> old.put(binding.presentName(column), column)));
        }
        old.keySet().retainAll(table.schema().names());
        present.put(table.name(), table);
        oldNames.put(table.name(), old);
        List<Column> columns = Lists.map(
                table.schema().columns(),
                column -> new Column(old.getOrDefault(column.name(), column.name()), column.type(), column.nullable()));
        return new Relation(table.name(), new Schema(columns, table.schema().key()));
    }

    <T> Map<String, T> byKnownName(RelationName table, Map<String, T> byPresentName) {
        Map<String, String> old = oldNames.getOrDefault(table, Map.of());
        Map<String, T> known = new TreeMap<>();
        byPresentName.forEach((column, value) -> known.put(old.getOrDefault(column, column), value));
        return known;
    }

    /** Binds a table that {@link #known} has given, of which the view reads some columns. */
    InputBinding.Table claim(Relation known, Set<String> reads) {
        Map<String, List<String>> laterNames = new HashMap<>();
        requireNonNull(oldNames.get(known.name())).forEach((name, old) -> laterNames.put(old, List.of(name)));
        Set<String> presentReads = reads.stream()
                .map(column -> laterNames.getOrDefault(column, List.of(column)).get(0))
                .collect(Collectors.toSet());
        int number = tables.claim(requireNonNull(present.get(known.name())), presentReads, false);
        return new InputBinding.Table(number, presentReads, List.of(), laterNames);
    }
}
