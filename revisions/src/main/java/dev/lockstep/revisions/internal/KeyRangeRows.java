package dev.lockstep.revisions.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Schema;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one revision that have certain keys, as insertions in order. It seeks in the image, and filters the deltas since.
 * A part has no digest, so only the frames' checksums guard it.
 */
final class KeyRangeRows implements Changes {
    private static final long BUDGET_BYTES = 32 << 20;

    private final ViewFiles files;
    private final Image image;
    private final RowKeys keys;
    private final Queue<KeySpans.Span> spansLeft;
    private final Consolidator consolidator;
    private final Changes rows;
    private boolean hasSought;

    /** Keys from before a conversion cannot be sought, so until an image follows it, all rows are read and filtered. */
    static Changes open(
            ViewFiles files, ViewDescriptor view, long revision, Totals known, KeySpans sought, Path scratch) {
        long imageRevision = Image.newestThrough(files, revision);
        Schema schema = view.schemaAt(revision);
        if (!view.convertsBetween(imageRevision, revision)) {
            return new KeyRangeRows(files, schema, imageRevision, revision, known, sought, scratch);
        }
        return new Filtered(new RevisionRows(files, view, revision, known, scratch), new RowKeys(schema), sought);
    }

    private record Filtered(Changes rows, RowKeys keys, KeySpans sought) implements Changes {
        @Override
        public @Nullable Change next() {
            Change row = rows.next();
            while (row != null && !sought.contains(keys.of(requireNonNull(row.after())))) {
                row = rows.next();
            }
            return row;
        }

        @Override
        public void close() {
            rows.close();
        }
    }

    private KeyRangeRows(
            ViewFiles files,
            Schema schema,
            long imageRevision,
            long revision,
            Totals known,
            KeySpans sought,
            Path scratch) {
        this.files = files;
        this.image = Image.open(files, imageRevision);
        this.keys = new RowKeys(schema);
        this.spansLeft = new ArrayDeque<>(sought.spans());
        this.consolidator = new Consolidator(schema, scratch, BUDGET_BYTES);
        try (StoredDeltas deltas = new StoredDeltas(files.deltas(), imageRevision)) {
            while (deltas.nextDelta(Math.min(revision, known.lastChanged())) && deltas.revision() <= revision) {
                for (Change change = deltas.next(); change != null; change = deltas.next()) {
                    if (sought.contains(keyOf(change))) {
                        consolidator.add(change);
                    }
                }
            }
            consolidator.addSorted(this::nextInImage);
            rows = consolidator.delta();
        } catch (RuntimeException e) {
            consolidator.close();
            image.close();
            throw e;
        }
    }

    private byte[] keyOf(Change change) {
        return keys.of(requireNonNull(change.after() == null ? change.before() : change.after()));
    }

    private @Nullable Change nextInImage() {
        while (!spansLeft.isEmpty()) {
            if (!hasSought) {
                image.seek(row -> spansLeft.element().startsAfter(keys.of(row)));
                hasSought = true;
            }
            Change change = image.next();
            if (change == null) {
                return null;
            }
            byte[] key = keyOf(change);
            for (; !spansLeft.isEmpty() && spansLeft.element().endsBefore(key); spansLeft.remove()) {
                hasSought = false;
            }
            if (!spansLeft.isEmpty() && !spansLeft.element().startsAfter(key)) {
                return change;
            }
        }
        return null;
    }

    @Override
    public @Nullable Change next() {
        Change row = rows.next();
        if (row != null && row.before() != null) {
            throw Disk.damaged(files.folder(), "a delta removes a row that is not there");
        }
        return row;
    }

    @Override
    public void close() {
        consolidator.close();
        image.close();
    }
}
