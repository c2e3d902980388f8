package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.ColumnChange;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one revision as insertions, in order: an image merged with the deltas since, and checked at the end. Rows are
 * netted by their bytes, so at each conversion on the way all rows so far are carried into the new columns.
 */
final class RevisionRows implements Changes {
    private static final long BUDGET_BYTES = 32 << 20;

    private final ViewFiles files;
    private final Image image;
    private final Changes rows;
    private final DeltaDigester digester = new DeltaDigester();
    private final Supplier<Totals> totals;
    private Consolidator consolidator;

    /** @param known the head's totals, which name the last delta that is sure to be on file */
    RevisionRows(ViewFiles files, ViewDescriptor view, long revision, Totals known, Path scratch) {
        long imageRevision = Image.newestThrough(files, revision);
        this.files = files;
        this.image = Image.open(files, imageRevision);
        this.consolidator = new Consolidator(view.schemaAt(imageRevision), scratch, BUDGET_BYTES);
        try (StoredDeltas deltas = new StoredDeltas(files.deltas(), imageRevision)) {
            consolidator.addSorted(image);
            Totals last = null;
            while (deltas.nextDelta(Math.min(revision, known.lastChanged())) && deltas.revision() <= revision) {
                Optional<ColumnChange> conversion = view.conversionAt(deltas.revision());
                if (conversion.isPresent()) {
                    convert(conversion.get(), deltas, scratch);
                } else {
                    for (Change change = deltas.next(); change != null; change = deltas.next()) {
                        consolidator.add(change);
                    }
                }
                last = deltas.finish();
            }
            Optional<Totals> afterDeltas = Optional.ofNullable(last);
            totals = () -> afterDeltas.orElseGet(image::totals);
            rows = consolidator.delta();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void convert(ColumnChange conversion, Changes delta, Path scratch) {
        try (Consolidator old = consolidator) {
            consolidator = new Consolidator(conversion.to(), scratch, BUDGET_BYTES);
            for (Change change = delta.next(); change != null; change = delta.next()) {
                if (change.before() != null) {
                    old.add(change.before(), -change.copies());
                }
                if (change.after() != null) {
                    consolidator.add(change.after(), change.copies());
                }
            }
            Changes kept = old.delta();
            for (Change row = kept.next(); row != null; row = kept.next()) {
                byte[] carried = row.before() == null ? conversion.carry(requireNonNull(row.after())) : null;
                if (carried == null) {
                    throw Disk.damaged(files.folder(), "a delta does not fit the rows before its change of columns");
                }
                consolidator.add(carried, row.copies());
            }
        }
    }

    @Override
    public @Nullable Change next() {
        Change row = rows.next();
        if (row == null ? !digester.yields(totals()) : row.before() != null) {
            throw Disk.damaged(files.folder(), "the rows of a revision do not match its digest");
        }
        if (row != null) {
            digester.add(row);
        }
        return row;
    }

    /** The revision's totals. For revision 0 they follow the rows, so any rows that are not read yet are skipped. */
    Totals totals() {
        return totals.get();
    }

    @Override
    public void close() {
        consolidator.close();
        image.close();
    }
}
