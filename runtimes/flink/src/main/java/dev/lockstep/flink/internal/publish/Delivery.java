package dev.lockstep.flink.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.flink.internal.exchange.EndOfRun;
import dev.lockstep.flink.internal.job.JobSpec;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.format.Position;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.spi.sink.Sink;
import dev.lockstep.spi.sink.SinkConnector;
import dev.lockstep.spi.sink.SinkContext;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Passes revisions to the same sink that the embedded engine uses, and skips those that it already has. Each commit of
 * the sink holds whole versions of all views.
 */
final class Delivery implements AutoCloseable {
    private static final int VERSIONS_PER_COMMIT = 2000;
    private static final long BYTES_PER_COMMIT = 8 << 20;

    private final List<StagedFlow.View> views;
    private final List<UUID> identities;
    private final UUID store;
    private final SinkConnector destination;
    private final Path scratch;
    private final Map<Integer, Optional<Position>> positions = new HashMap<>();
    private @Nullable Sink connection;
    private Commit commit = Commit.NONE;
    private ChangeBuffer changes;
    private int versions;
    private long bytes;

    Delivery(List<StagedFlow.View> views, UUID store, SinkConnector destination, Path scratch) {
        this.views = views;
        this.identities = Lists.map(views, view -> UUID.nameUUIDFromBytes((store + view.name()).getBytes(UTF_8)));
        this.store = store;
        this.destination = destination;
        this.scratch = scratch;
        this.changes = new ChangeBuffer(scratch);
    }

    /**
     * Connects on first use. A connection fences the previous publisher, which should not happen before there is
     * something to publish.
     */
    private Sink sink() {
        if (connection == null) {
            connection = destination.open(new SinkContext(store, JobSpec::notice, abort -> {}));
        }
        return connection;
    }

    void beginVersion(Commit next) {
        if (versions >= VERSIONS_PER_COMMIT || bytes >= BYTES_PER_COMMIT) {
            commit();
        }
        commit = next;
        versions++;
    }

    void add(Change change) {
        changes.add(change);
    }

    void end(Outbox.Revision ended) {
        StagedFlow.View view = views.get(ended.view());
        long revision = commit.version() - EndOfRun.BASIS;
        ViewManifest manifest = new ViewManifest(
                view.name(),
                new StoredManifest(identities.get(view.number()), revision, commit, ended.changes(), ended.totals()),
                "");
        Optional<Position> position = positions.computeIfAbsent(view.number(), unused -> sink().position(view.name()));
        long published = position.map(Position::revision).orElse(-1L);
        try (ChangeBuffer delta = changes) {
            changes = new ChangeBuffer(scratch);
            if (revision > published + 1) {
                throw refusal(
                        manifest, "the topics lack the revisions before this one, and the job no longer has them");
            } else if (revision == published) {
                requireChain(manifest, position.orElseThrow(), ended.totals().chain());
            } else if (revision > published) {
                position.ifPresent(before -> requireChain(manifest, before, ended.follows()));
                give(manifest, new SchemaColumns(view.schema()), delta);
                positions.put(view.number(), Optional.of(manifest.position()));
            }
        }
    }

    private void give(ViewManifest manifest, SchemaColumns columns, ChangeBuffer delta) {
        bytes += delta.bytes();
        if (manifest.revision() == 0) {
            sink().replace(new VerifiedRevision(manifest, columns, delta));
        } else {
            sink().append(new VerifiedDelta(manifest, columns, delta));
        }
    }

    private void requireChain(ViewManifest manifest, Position published, Digest chain) {
        if (!published.chain().equals(chain.toString())) {
            throw refusal(manifest, "the topics hold other revisions than the restored job has computed again");
        }
    }

    private LockstepException refusal(ViewManifest manifest, String message) {
        return ErrorCode.SINK_REFUSED
                .error("revision " + manifest.revision() + " cannot be published: " + message)
                .with(Fact.SINK, destination.name())
                .with(Fact.VIEW, manifest.view());
    }

    void fail(int view, LockstepException cause) {
        sink().fail(views.get(view).name(), cause);
    }

    void commit() {
        if (versions > 0) {
            sink().commit();
            versions = 0;
            bytes = 0;
        }
    }

    @Override
    public void close() {
        try (Sink unused = connection) {
            changes.close();
        }
    }
}
