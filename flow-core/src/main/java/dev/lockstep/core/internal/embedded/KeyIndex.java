package dev.lockstep.core.internal.embedded;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.command.ReadRetry;
import dev.lockstep.core.query.KeyBounds;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.follow.ViewFollower;
import dev.lockstep.transaction.internal.kv.Cursor;
import dev.lockstep.transaction.internal.kv.Entry;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.KeyValueReader;
import dev.lockstep.transaction.internal.kv.Keys;
import dev.lockstep.transaction.internal.kv.Overlay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A view's rows by key. It follows the view's deltas when it is asked, and past a few megabytes it goes to scratch files. */
public final class KeyIndex implements AutoCloseable {
    private static final long MEMORY_BYTES = 16 << 20;

    /** Scratch files keep a tombstone for each removed key, so the index is loaded anew after this many more than it has rows. */
    private static final long SPARE_REMOVALS = 100_000;

    private static final byte[] SPACE = Keys.space(0, 0);

    private final String view;
    private final EngineHost host;
    private final ViewReader reader;
    private final ViewFollower follower;
    private final Overlay rows;
    private @Nullable SchemaColumns columns;
    private long removalsLeft;
    private boolean needsLoad;

    KeyIndex(EngineHost host, String view) {
        this.view = view;
        this.host = host;
        this.reader = host.engine().reader(view);
        this.follower = new ViewFollower(
                        reader, view, ViewFollower.Start.NEWEST, ViewFollower.Handler.of(this::load, this::apply))
                .deferringTypedDeltas();
        this.rows = new Overlay(KeyValueReader.EMPTY, host.scratch(), MEMORY_BYTES);
    }

    public synchronized Optional<Row> get(List<? extends @Nullable Object> key) {
        SchemaColumns current = ReadRetry.acrossRebuilds(this::catchUp);
        byte[] stored = Keys.concat(SPACE, current.keyOf(key));
        return Optional.ofNullable(reloadingAfterFailure(() -> current.rowOrNull(rows.get(stored))));
    }

    public synchronized List<Row> range(KeyBounds bounds) {
        SchemaColumns current = ReadRetry.acrossRebuilds(this::catchUp);
        byte[] from = edge(current, bounds.lower().values(), !bounds.lower().isInclusive());
        byte[] to = edge(current, bounds.upper().values(), bounds.upper().isInclusive());
        if (Arrays.compareUnsigned(from, to) >= 0) {
            return List.of();
        }
        return reloadingAfterFailure(() -> {
            List<Row> found = new ArrayList<>();
            Cursor entries = rows.scan(new KeyRange(from, to, bounds.isDescending()));
            for (Entry entry; found.size() < bounds.maxRows() && (entry = entries.next()) != null; ) {
                found.add(new EncodedRow(current, entry.value()));
            }
            return found;
        });
    }

    /** The stored key at which the keys with a prefix start, or the one just past them. */
    private static byte[] edge(SchemaColumns columns, List<@Nullable Object> values, boolean isPast) {
        Schema schema = columns.schema();
        // A key that is too short for the values is left whole, so that keyOf refuses them.
        Schema leading = new Schema(
                schema.columns(), schema.key().map(key -> key.subList(0, Math.min(values.size(), key.size()))));
        byte[] prefix = Keys.concat(SPACE, new SchemaColumns(leading).keyOf(values));
        return isPast ? requireNonNull(KeyRange.pastPrefix(prefix)) : prefix;
    }

    /** Brings the index up to the view's head as it is now, so that a fast writer cannot keep it reading for ever. */
    private SchemaColumns catchUp() {
        host.requireReadable();
        PublishedView published = host.view(view);
        Optional<LockstepException> failure = published.failure();
        if (failure.isPresent()) {
            throw failure.get();
        }
        UUID identity = published.descriptor().identity();
        long newest = published.lastRevision();
        return reloadingAfterFailure(() -> {
            while (!hasReached(identity, newest) && advance()) {}
            if (follower.position().isEmpty()) {
                throw ErrorCode.VIEW_NOT_READY
                        .error("the view has no revision yet")
                        .with(Fact.VIEW, view);
            }
            return requireNonNull(columns);
        });
    }

    private boolean hasReached(UUID identity, long revision) {
        return follower.position()
                .filter(position -> position.identity().equals(identity) && position.revision() >= revision)
                .isPresent();
    }

    private boolean advance() {
        if (removalsLeft <= 0) {
            follower.restart();
        }
        boolean hasMoved = follower.advance(Duration.ZERO);
        if (needsLoad) {
            needsLoad = false;
            follower.restart();
        }
        return hasMoved;
    }

    /** A failure may leave half a delta applied, or a scratch file that an interrupt has closed. */
    private <T extends @Nullable Object> T reloadingAfterFailure(Supplier<T> action) {
        try {
            return action.get();
        } catch (RuntimeException | Error e) {
            follower.restart();
            throw e;
        }
    }

    private void load(VerifiedRevision revision) {
        rows.clear();
        columns = revision.columns();
        removalsLeft = revision.manifest().rows() + SPARE_REMOVALS;
        apply(revision.buffer(), revision.columns());
    }

    private void apply(VerifiedDelta delta) {
        if (delta.columnChange().filter(change -> !change.keepsEncoding()).isPresent()) {
            // Rows that are not in the delta have other bytes now, so the next advance loads them all.
            needsLoad = true;
            return;
        }
        columns = delta.columns();
        apply(delta.buffer(), delta.columns());
    }

    private void apply(ChangeBuffer buffer, SchemaColumns of) {
        if (of.schema().key().isEmpty()) {
            return;
        }
        RowKeys keys = new RowKeys(of.schema());
        Changes changes = buffer.read();
        for (Change change = changes.next(); change != null; change = changes.next()) {
            if (change.after() != null) {
                rows.put(Keys.concat(SPACE, keys.of(change.after())), change.after());
            } else {
                rows.remove(Keys.concat(SPACE, keys.of(requireNonNull(change.before()))));
                removalsLeft--;
            }
        }
    }

    @Override
    public synchronized void close() {
        try (reader) {
            rows.close();
        }
    }
}
