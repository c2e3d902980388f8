package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.internal.row.Projection;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.operators.internal.SourceLookup;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks up rows for a view's Java operators in the versioned tables, at the version of the operators' transaction. */
public final class StoredTableLookup implements SourceLookup {
    private record Table(int number, Projection columns) {}

    private final Map<RelationName, Table> tables = new HashMap<>();

    public StoredTableLookup(ViewInputs view) {
        view.bindings().forEach((name, binding) -> {
            if (binding instanceof InputBinding.Table table) {
                tables.put(name, new Table(table.number(), new Projection(table.slots())));
            }
        });
    }

    @Override
    public byte @Nullable [] row(FlowTransaction transaction, Relation relation, byte[] key) {
        Table table = requireNonNull(tables.get(relation.name()));
        StoredRow found = transaction.source(table.number()).get(key);
        return found == null ? null : table.columns().apply(found.row());
    }
}
