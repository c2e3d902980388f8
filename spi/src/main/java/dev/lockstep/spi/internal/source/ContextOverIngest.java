package dev.lockstep.spi.internal.source;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.Table;
import dev.lockstep.spi.source.TableReporter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** To be deleted with Ingest. */
record ContextOverIngest(Ingest i) implements StoreDetails, ChangeWriter, TableReporter, ChangeTarget {
    @Override
    public Optional<String> position() {
        return i.position();
    }

    @Override
    public List<Table> followed() {
        return List.copyOf(i.tables());
    }

    @Override
    public List<Table> wanted() {
        return List.copyOf(i.wanted());
    }

    @Override
    public List<Table> former() {
        return List.copyOf(i.former());
    }

    @Override
    public boolean isRead(Table t, String c) {
        return i.isRead(t.number(), c);
    }

    @Override
    public UUID storeId() {
        return i.storeId();
    }

    @Override
    public Path scratch() {
        return i.scratch();
    }

    @Override
    public List<Caveat> caveats(Table t) {
        return i.caveats(t.number());
    }

    @Override
    public Map<Long, Long> countByPartition(Table t) {
        return i.countByPartition(t.number());
    }

    @Override
    public ChangeBatch newBatch() {
        return new EncodedBatch();
    }

    @Override
    public void write(ChangeBatch b) {
        EncodedBatch.of(b).drainTo(this);
    }

    @Override
    public void flush() {
        i.flush();
    }

    @Override
    public void discard() {
        i.discard();
    }

    @Override
    public void beginSnapshot(List<? extends Table> t) {
        i.beginSnapshot(SourceTable.all(t));
    }

    @Override
    public void commitSnapshot(Instant t, String p) {
        i.commitSnapshot(t, p);
    }

    @Override
    public void columnsChanged(Table t, Set<String> c, String d) {
        i.alter(t.number(), c, d);
    }

    @Override
    public void originChanged(Table t, String o) {
        i.note(t.number(), o);
    }

    @Override
    public void needsRepair(Table t, String c) {
        i.repair(t.number(), c);
    }

    @Override
    public void lost(Table t, LockstepException c) {
        i.lose(t.number(), c);
    }

    @Override
    public void cannotSnapshot(Table t, LockstepException c) {
        i.refuse(t.number(), c);
    }

    @Override
    public void insert(int t, byte[] r) {
        i.insert(t, r);
    }

    @Override
    public void update(int t, byte @Nullable [] b, byte[] a) {
        i.update(t, b, a);
    }

    @Override
    public void delete(int t, byte[] b) {
        i.delete(t, b);
    }

    @Override
    public void exchange(int t, byte[] b, byte @Nullable [] a) {
        i.exchange(t, b, a);
    }

    @Override
    public void truncate(int t) {
        i.truncate(t);
    }

    @Override
    public void truncate(int t, Set<Long> p) {
        i.truncate(t, p);
    }

    @Override
    public void commit(@Nullable String t, @Nullable Instant time, String p) {
        i.commit(t, time, p);
    }
}
