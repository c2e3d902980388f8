package dev.lockstep.core.internal.view;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StateOwners;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.ChunkLoader;
import dev.lockstep.operators.internal.PlanMeter;
import dev.lockstep.operators.internal.SourceLookup;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Computes a view's whole result at one version, a bounded step at a time. It first loads its inputs into the operators
 * in chunks, and nets the result in state of its own, in order. It then hands that result over.
 *
 * <p>Between two steps all that it has loaded is in committed state, so a checkpoint that holds its {@link Place} lets it
 * go on after a restart. The handing over starts again.
 *
 * <p>For a repair, the published rows are one more input, which is taken away from the result. What is left is the delta.
 */
public final class Backfill implements AutoCloseable {
    private static final byte[] NO_BYTES = {};
    /**
     * The work that one input row causes in a typical plan, in rows passed between operators. A row that fans out
     * counts as several.
     */
    private static final int ROWS_MOVED_PER_ROW = 16;

    /**
     * How far it has got.
     *
     * @param input the index of the feed that it is reading, which is -1 before the first
     * @param within the {@link InputRows#place} in that input
     */
    @SuppressWarnings("ArrayRecordComponent") // The array is never modified, and places are not compared.
    public record Place(int input, byte[] within, long rowsRead, long resultRows) {
        public static final Place START = new Place(-1, NO_BYTES, 0, 0);

        void write(ByteSink out) {
            out.putSigned(input).putBytes(within).putUnsigned(rowsRead).putSigned(resultRows);
        }

        static Place read(ByteSource in) {
            return new Place((int) in.getSigned(), in.getBytes(), in.getUnsigned(), in.getSigned());
        }
    }

    private final List<ChunkLoader.Feed> feeds;
    private final BiFunction<Relation, byte[], InputRows> inputs;
    private final FlowTransaction operators;
    private final FlowTransaction results;
    private final BackfillResult result;
    private final ChunkLoader loader;
    private Place place;
    /** How many times the usual work a row of the last chunks took. */
    private long fanOut = 1;

    private @Nullable Function<byte[], InputRows> published;
    private @Nullable InputRows reading;
    private @Nullable Changes handingOver;

    /** The state of both owners must be as it was at {@code place}. */
    public Backfill(
            Query query,
            Storage storage,
            StateOwners owners,
            long version,
            BiFunction<Relation, byte[], InputRows> inputs,
            Place place) {
        this(query, new RowKeys(query.schema())::of, storage, owners, version, inputs, place);
    }

    /** @param order gives the bytes by which a row of the result sorts */
    public Backfill(
            Query query,
            UnaryOperator<byte[]> order,
            Storage storage,
            StateOwners owners,
            long version,
            BiFunction<Relation, byte[], InputRows> inputs,
            Place place) {
        this.inputs = inputs;
        this.operators = storage.begin(owners.operators(), version);
        this.results = storage.begin(owners.result(), version);
        this.result = new BackfillResult(query.schema(), order, results);
        this.loader = ChunkLoader.ofBackfill(query.plan(), operators, result);
        this.feeds = loader.feeds();
        this.place = place;
    }

    /** Makes the result the difference from some rows, which are given from a place on. */
    void subtract(Function<byte[], InputRows> publishedRows) {
        published = publishedRows;
    }

    /** Once all is loaded, the weighted rows of that difference. */
    void forEachDifference(ObjLongConsumer<byte[]> target) {
        result.forEach(target);
    }

    /** Gives users' operators their source rows. */
    public void lookUpWith(SourceLookup lookup) {
        loader.lookUpWith(lookup);
    }

    void meterWith(@Nullable PlanMeter meter) {
        loader.meterWith(meter);
    }

    public Place place() {
        return place;
    }

    /** Has {@code check} run now and then, even within a step. It can end the backfill by throwing. */
    public void watch(Runnable check) {
        operators.watch(check);
    }

    /** Once all is loaded, the whole result in order. */
    public Changes result() {
        return result.inOrder();
    }

    /** Loads about so many rows, and says whether all are loaded. It then throws the error that they leave, if any. */
    public boolean load(int stepSize) {
        if (place.input() < 0) {
            loader.begin();
            commit(0, NO_BYTES, 0);
        }
        for (long left = stepSize; left > 0 && place.input() < feeds.size(); ) {
            ChunkLoader.Feed feed = feeds.get(place.input());
            InputRows rows = reading == null ? inputs.apply(feed.relation(), place.within()) : reading;
            reading = rows;
            ChangeChunk chunk = ChangeChunk.of(rows, (int) Math.max(1, left / fanOut));
            long work = loader.load(feed, chunk.changes()) / ROWS_MOVED_PER_ROW;
            fanOut = Math.max(Math.max(1, fanOut / 2), work / Math.max(1, chunk.cost()));
            left -= Math.max(chunk.cost(), work);
            if (chunk.isLast()) {
                closeInput();
                commit(place.input() + 1, NO_BYTES, chunk.changes().size());
            } else {
                commit(place.input(), rows.place(), chunk.changes().size());
            }
        }
        if (place.input() < feeds.size()) {
            return false;
        }
        if (handingOver == null && loader.release(stepSize)) {
            commit(place.input(), place.within(), 0);
            return false;
        }
        Optional<LockstepException> fault = loader.fault();
        if (fault.isPresent()) {
            throw fault.get();
        }
        return published == null || place.input() > feeds.size() || subtractSome(published, stepSize);
    }

    /** Says whether the last published rows have been taken away. */
    private boolean subtractSome(Function<byte[], InputRows> publishedRows, int stepSize) {
        InputRows rows = reading == null ? publishedRows.apply(place.within()) : reading;
        reading = rows;
        ChangeChunk chunk = ChangeChunk.of(rows, stepSize);
        chunk.changes().forEach(row -> result.add(requireNonNull(row.after()), -row.copies()));
        if (chunk.isLast()) {
            closeInput();
        }
        commit(place.input() + (chunk.isLast() ? 1 : 0), chunk.isLast() ? NO_BYTES : rows.place(), 0);
        return chunk.isLast();
    }

    private void commit(int input, byte[] within, long rowsRead) {
        operators.commit();
        place = new Place(
                input, within, place.rowsRead() + rowsRead, Math.addExact(place.resultRows(), result.commit()));
    }

    /** Once all is loaded, gives about so many more rows of the result, and says whether those were the last. */
    public boolean handOver(int stepSize, Consumer<Change> target) {
        if (handingOver == null) {
            handingOver = result.inOrder();
        }
        ChangeChunk chunk = ChangeChunk.of(handingOver, stepSize);
        chunk.changes().forEach(target);
        return chunk.isLast();
    }

    private void closeInput() {
        if (reading != null) {
            reading.close();
            reading = null;
        }
    }

    @Override
    public void close() {
        try (operators;
                results) {
            closeInput();
        }
    }
}
