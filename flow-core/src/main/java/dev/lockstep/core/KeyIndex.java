package dev.lockstep.core;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.transaction.internal.kv.KeyValueReader;
import dev.lockstep.transaction.internal.kv.Keys;
import dev.lockstep.transaction.internal.kv.Overlay;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A view's rows by key, which follows the view's deltas when it is asked. Past a few megabytes it goes to scratch files. */
final class KeyIndex implements AutoCloseable {
    private static final long MEMORY_BYTES = 16 << 20;
    /** Scratch files keep a mark for each removed key, so after so many more than there are rows it is made anew. */
    private static final long SPARE_REMOVALS = 100_000;

    private static final byte[] SPACE = Keys.space(0, 0);

    private record Place(Position position, SchemaColumns columns, RowKeys keys) {}

    private final String view;
    private final Host host;
    private final ViewReader reader;
    private final Overlay rows;
    private @Nullable Place place;
    private long removalsLeft;

    KeyIndex(Host host, String view) {
        this.view = view;
        this.host = host;
        this.reader = host.engine().reader(view);
        this.rows =
                new Overlay(KeyValueReader.EMPTY, new StoreFolder(host.engine().folder()).scratch(), MEMORY_BYTES);
    }

    synchronized Optional<Row> get(List<? extends @Nullable Object> key) {
        host.requireReadable();
        PublishedView published = host.revisions().view(view);
        // It follows only to the head as it is now, so a fast writer cannot keep it reading for ever.
        long newest = published.lastRevision();
        Place at = place != null
                        && place.position()
                                .identity()
                                .equals(published.descriptor().identity())
                ? place
                : null;
        // Should anything fail halfway, the next call starts afresh.
        place = null;
        if (at != null) {
            at = follow(at, newest);
        }
        place = at == null ? load() : at;
        return Optional.ofNullable(place.columns()
                .rowOrNull(rows.get(Keys.concat(SPACE, place.columns().keyOf(key)))));
    }

    /** Gives null if it must be loaded again. */
    private @Nullable Place follow(Place from, long newest) {
        Place at = from;
        while (removalsLeft > 0) {
            Next next = reader.next(at.position(), Duration.ZERO);
            if (next instanceof Next.Pending) {
                return at;
            } else if (!(next instanceof VerifiedDelta delta)) {
                return null;
            } else {
                apply(delta.buffer(), at.keys());
                at = new Place(delta.manifest().position(), at.columns(), at.keys());
                if (at.position().revision() > newest) {
                    return at;
                }
            }
        }
        return null;
    }

    private Place load() {
        host.revisions().view(view).failure().ifPresent(failure -> {
            throw failure;
        });
        try (VerifiedRevision revision = (VerifiedRevision) reader.newest(Duration.ZERO)
                .orElseThrow(() -> ErrorCode.VIEW_NOT_READY
                        .error("the view has no revision yet")
                        .with(Fact.VIEW, view))) {
            Place loaded = new Place(
                    revision.manifest().position(),
                    revision.columns(),
                    new RowKeys(revision.columns().schema()));
            rows.clear();
            removalsLeft = revision.manifest().rows() + SPARE_REMOVALS;
            if (revision.columns().key().isPresent()) {
                apply(revision.buffer(), loaded.keys());
            }
            return loaded;
        }
    }

    private void apply(ChangeBuffer buffer, RowKeys keys) {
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
