package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.type.Schema;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows of one revision as insertions, in order: an image merged with the deltas since, and checked at the end. */
final class RevisionRows implements Changes {
    private static final long BUDGET_BYTES = 32 << 20;

    private final ViewFiles files;
    private final Image image;
    private final Consolidator consolidator;
    private final Changes rows;
    private final DeltaDigester digester = new DeltaDigester();
    private final Supplier<Totals> totals;

    /** @param known the head's totals, which name the last delta that is sure to be on file */
    RevisionRows(ViewFiles files, Schema schema, long revision, Totals known, Path scratch) {
        long imageRevision = Image.newestThrough(files, revision);
        this.files = files;
        this.image = Image.open(files, imageRevision);
        this.consolidator = new Consolidator(schema, scratch, BUDGET_BYTES);
        try (StoredDeltas deltas = new StoredDeltas(files.deltas(), imageRevision)) {
            Totals last = null;
            while (deltas.nextDelta(Math.min(revision, known.lastChanged())) && deltas.revision() <= revision) {
                for (Change change = deltas.next(); change != null; change = deltas.next()) {
                    consolidator.add(change);
                }
                last = deltas.finish();
            }
            Optional<Totals> afterDeltas = Optional.ofNullable(last);
            totals = () -> afterDeltas.orElseGet(image::totals);
            consolidator.addSorted(image);
            rows = consolidator.delta();
        } catch (RuntimeException e) {
            consolidator.close();
            image.close();
            throw e;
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
