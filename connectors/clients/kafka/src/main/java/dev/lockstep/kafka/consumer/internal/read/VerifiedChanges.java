package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.ColumnChangeDelta;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.kafka.consumer.internal.wire.ChangeTopicLayout;
import dev.lockstep.kafka.consumer.internal.wire.ManifestJson;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Turns the records of a change topic into deltas and revisions. It returns nothing if they do not match the
 * manifest's counts and digests.
 */
record VerifiedChanges(String view, ChangeTopic topic) {
    Optional<VerifiedRevision> revision(ManifestTopic.Entry entry) {
        ChangeTopicLayout layout = requireNonNull(entry.manifest().layout());
        ViewManifest manifest = manifestOf(entry);
        return checked(
                        () -> topic.rows(layout, entry.manifest().end()),
                        rows -> DeltaDigester.of(rows.read())
                                .yields(manifest.stored().totals()))
                .map(rows -> new VerifiedRevision(manifest, new SchemaColumns(layout.schema()), rows));
    }

    /** The chain digest covers every removed and added row, so the manifest before is not needed. */
    Optional<VerifiedDelta> delta(ManifestTopic.Entry entry) {
        TopicManifest sent = entry.manifest();
        ChangeTopicLayout layout = requireNonNull(sent.layout());
        SchemaColumns columns = new SchemaColumns(layout.schema());
        if (sent.previous() == null) {
            return checked(() -> topic.net(layout, sent.start(), sent.end()), changes -> links(sent, changes, true))
                    .map(changes -> new VerifiedDelta(manifestOf(entry), columns, changes));
        }
        ColumnChange change = new ColumnChange(sent.previous().schema(), layout.schema());
        if (sent.start().equals(layout.base())) {
            return deltaOfResentRows(entry, change);
        }
        return checked(() -> netInBothColumns(sent, change), changes -> links(sent, changes, change.keepsEncoding()))
                .map(changes -> new VerifiedDelta(manifestOf(entry), columns, changes, Optional.of(change), changes));
    }

    /** Whether the changes lead from the chain before to the manifest's. */
    private static boolean links(TopicManifest sent, ChangeBuffer changes, boolean keepsEncoding) {
        StoredManifest revision = requireNonNull(sent.revision());
        Totals previous = new Totals(0, 0, Digest.ZERO, ManifestJson.digest(requireNonNull(sent.chainBefore())));
        Totals totals = changes.bytes() == 0 && keepsEncoding
                ? previous
                : DeltaDigester.of(changes.read()).applyTo(previous, revision.revision());
        return totals.chain().equals(revision.totals().chain());
    }

    /** The records are read in the new columns, and each old row is then given the old ones back. */
    private ChangeBuffer netInBothColumns(TopicManifest sent, ColumnChange change) {
        ColumnChange back = new ColumnChange(change.to(), change.from());
        try (ChangeBuffer net = topic.net(requireNonNull(sent.layout()), sent.start(), sent.end())) {
            return ChangeBuffer.of(ChangeTopic.carryingBefores(net.read(), back), ChangeTopic.SCRATCH);
        }
    }

    /** The topic has the deletion of every old row and then every new row, and the delta is their difference. */
    private Optional<VerifiedDelta> deltaOfResentRows(ManifestTopic.Entry entry, ColumnChange change) {
        TopicManifest sent = entry.manifest();
        ChangeTopicLayout old = requireNonNull(sent.layout()).withColumns(change.from(), sent.start());
        List<Long> from = requireNonNull(sent.previous()).end();
        try (ChangeBuffer deletions = checked(() -> topic.net(old, from, sent.start()), any -> true)
                        .orElse(null);
                VerifiedRevision rows = revision(entry).orElse(null)) {
            if (deletions == null || rows == null) {
                return Optional.empty();
            }
            return checked(
                            () -> difference(change, deletions, rows),
                            changes -> links(sent, changes, change.keepsEncoding()))
                    .map(changes -> withTypedChanges(change, changes, deletions, rows));
        }
    }

    private static VerifiedDelta withTypedChanges(
            ColumnChange change, ChangeBuffer changes, ChangeBuffer deletions, VerifiedRevision rows) {
        try {
            ChangeBuffer typed = difference(change.typed(), deletions, rows);
            return new VerifiedDelta(rows.manifest(), rows.columns(), changes, Optional.of(change), typed);
        } catch (RuntimeException e) {
            changes.close();
            throw e;
        }
    }

    private static ChangeBuffer difference(ColumnChange change, ChangeBuffer deletions, VerifiedRevision rows) {
        Changes deleted = deletions.read();
        Changes oldRows = () -> {
            Change deletion = deleted.next();
            while (deletion != null && deletion.before() == null) {
                deletion = deleted.next();
            }
            return deletion == null ? null : new Change(null, deletion.before(), deletion.copies());
        };
        try (Changes delta =
                new ColumnChangeDelta(change, oldRows, rows.buffer().read(), ChangeTopic.SCRATCH)) {
            return ChangeBuffer.of(delta, ChangeTopic.SCRATCH);
        }
    }

    private ViewManifest manifestOf(ManifestTopic.Entry entry) {
        return new ViewManifest(view, requireNonNull(entry.manifest().revision()), Long.toString(entry.offset()));
    }

    private static Optional<ChangeBuffer> checked(Supplier<ChangeBuffer> read, Predicate<ChangeBuffer> addsUp) {
        ChangeBuffer changes;
        try {
            changes = read.get();
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.INTERNAL) {
                // Two rows have one key. In the engine that would be a bug, but in a topic it means that records are
                // missing.
                return Optional.empty();
            }
            throw e;
        }
        if (addsUp.test(changes)) {
            return Optional.of(changes);
        }
        changes.close();
        return Optional.empty();
    }
}
