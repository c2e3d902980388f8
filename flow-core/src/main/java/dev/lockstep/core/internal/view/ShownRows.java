package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.ShownOrder;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sorts the rows of a revision by their view's ORDER BY, for display. Rows that tie stay in key order. */
public final class ShownRows {
    private static final long MEMORY_BYTES = 32 << 20;
    private static final Schema SORTED = new Schema(
            List.of(
                    new Column("key", Type.of(Kind.BYTEA), false),
                    new Column("place", Type.BIGINT, false),
                    new Column("row", Type.of(Kind.BYTEA), false)),
            Optional.empty());

    private final Optional<ShownOrder> order;
    private final List<Type> types;
    private boolean lacksCollation;

    public ShownRows(StoreFolder store, ViewDescriptor view, long revision) {
        Optional<ShownOrder> planned = Optional.empty();
        try {
            planned = store.catalog().current().viewsWithHistory().stream()
                    .filter(stored -> stored.identity().equals(view.identity()))
                    .findAny()
                    .map(stored -> stored.asOf(view.versionOf(revision)).query().order());
        } catch (LockstepException e) {
            // Published rows stay readable on a machine that could not compute them.
            if (e.code() != ErrorCode.COLLATION_UNAVAILABLE) {
                throw e;
            }
            lacksCollation = true;
        }
        this.order = planned;
        this.types = view.schemaAt(revision).types();
    }

    /** Whether the view is sorted by something that it does not hold. */
    public boolean lacksKeys() {
        return order.filter(known -> !known.isWhole()).isPresent();
    }

    /** For people, why the rows are not quite in the view's order. */
    public Optional<String> shortfall() {
        if (lacksCollation) {
            return Optional.of(
                    "This machine lacks a collation of the view's, so the rows are in the order of their key.");
        }
        return Optional.of(
                        "The view's ORDER BY uses a value that is not among its columns, so that and later keys are left out.")
                .filter(unused -> lacksKeys());
    }

    public void write(Changes rows, Path scratch, RowOutput output) throws IOException {
        try (Changes sorted = sort(rows, scratch)) {
            for (Change change = sorted.next(); change != null; change = sorted.next()) {
                for (long copy = 0; copy < change.copies(); copy++) {
                    output.row(requireNonNull(change.after()));
                }
            }
        }
    }

    /** The caller closes both the rows and the result. */
    public Changes sort(Changes rows, Path scratch) {
        if (order.filter(known -> !known.keys().isEmpty()).isEmpty()) {
            return () -> rows.next();
        }
        Consolidator sorter = new Consolidator(SORTED, scratch, MEMORY_BYTES);
        try {
            long place = 0;
            for (Change change = rows.next(); change != null; change = rows.next()) {
                byte[] row = requireNonNull(change.after());
                sorter.add(RowWriter.rowOf(List.of(order.get().keyOf(row, types), place++, row)), change.copies());
            }
            return new Sorted(sorter, sorter.delta());
        } catch (RuntimeException e) {
            sorter.close();
            throw e;
        }
    }

    private record Sorted(Consolidator sorter, Changes entries) implements Changes {
        @Override
        public @Nullable Change next() {
            Change entry = entries.next();
            if (entry == null) {
                return null;
            }
            Object row = RowReader.valuesOf(requireNonNull(entry.after())).get(2);
            return Change.of((byte[]) requireNonNull(row), entry.copies());
        }

        @Override
        public void close() {
            sorter.close();
        }
    }
}
