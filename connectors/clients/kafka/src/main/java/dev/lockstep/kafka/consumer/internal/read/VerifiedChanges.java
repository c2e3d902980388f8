package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.kafka.consumer.internal.wire.ChangeTopicLayout;
import dev.lockstep.kafka.consumer.internal.wire.ManifestJson;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest;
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
        ViewManifest manifest = manifestOf(entry);
        Totals previous = new Totals(0, 0, Digest.ZERO, ManifestJson.digest(requireNonNull(sent.follows())));
        return checked(() -> topic.net(layout, sent.start(), sent.end()), changes -> {
                    Totals totals = changes.bytes() == 0
                            ? previous
                            : DeltaDigester.of(changes.read()).applyTo(previous, manifest.revision());
                    return totals.chain().equals(manifest.stored().totals().chain());
                })
                .map(changes -> new VerifiedDelta(manifest, new SchemaColumns(layout.schema()), changes));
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
