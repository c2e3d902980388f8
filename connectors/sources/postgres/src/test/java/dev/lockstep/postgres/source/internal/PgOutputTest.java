package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.GroupReceiver;
import dev.lockstep.postgres.source.internal.stream.LogicalMessage;
import dev.lockstep.postgres.source.internal.stream.ReceivedGroup;
import dev.lockstep.postgres.source.internal.stream.RecordAssembler;
import dev.lockstep.postgres.source.internal.stream.RecordDecoder;
import dev.lockstep.postgres.source.internal.stream.ReplicationStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the server sends is decoded exactly, and a damaged message is refused. */
class PgOutputTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void randomValuesOfTheUsualTypesEqualTheServersInSnapshotAndStream() {
        String insert = """
                SELECT setseed(0.25);
                INSERT INTO samples
                SELECT r > 0, r * 32767, r * 2147483647, hashint8extended(n, 0) >> n % 64,
                       round(r::numeric * 10.0 ^ (n % 22), n % 9), round(r::numeric * 1000, n % 7), round(r::numeric * 1000, n % 17),
                       chr(1 + n * 107 % 55000) || md5(n::text) || chr(1 + n % 127), date '2000-01-01' + (r * 2000000)::int,
                       timestamp '2000-01-01' + r * interval '2000000 days', to_timestamp(round(r::numeric * 1e10, n % 7)),
                       time '00:00' + abs(r) * interval '24 hours', md5(n::text)::uuid, substr(sha256(int8send(n)), n % 34)
                FROM (SELECT n, random() * 2 - 1 AS r FROM generate_series(1, 500) n) numbers""";
        rig.execute("""
                CREATE TABLE samples (a boolean, b smallint, c int, d bigint, e numeric, f real, g float8, h text, i date,
                                      j timestamp, k timestamptz, l time, m uuid, o bytea);
                ALTER TABLE samples REPLICA IDENTITY FULL;
                """ + insert);
        MemoryStore store = rig.capture("samples");
        rig.assertMirrored(store);

        // A keyless row is found by all its bytes, so each delete proves the two forms equal.
        rig.execute("DELETE FROM samples;" + insert);

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.flushed()).hasSize(2);
    }

    @Test
    void aLargeUnchangedKeyAndAChangeFromAnotherOriginArrive() {
        rig.execute("""
                CREATE TABLE pages (address text PRIMARY KEY, visits int);
                ALTER TABLE pages ALTER address SET STORAGE EXTERNAL;
                INSERT INTO pages SELECT string_agg(md5(n::text), ''), 1 FROM generate_series(1, 70) n""");
        MemoryStore store = rig.capture("pages");
        rig.execute("""
                SELECT pg_replication_origin_create(current_database());
                SELECT pg_replication_origin_session_setup(current_database());
                UPDATE pages SET visits = 2""");

        rig.assertMirrored(rig.catchUp(store));
        assertThat(store.flushed()).hasSize(2);
    }

    @Test
    void aLargeTransactionComesInBoundedGroupsAndBelongsToTheFirst() {
        rig.execute("CREATE TABLE notes (id int PRIMARY KEY, body text)");
        MemoryStore store = rig.capture("notes");
        String xid = rig.commit("INSERT INTO notes SELECT n, repeat('x', 1000) FROM generate_series(1, 2000) n");

        List<ReceivedGroup> groups = receive(store);

        assertThat(groups).hasSizeGreaterThan(7).allMatch(group -> bytesOf(group) < 300_000);
        assertThat(groups.get(0).xids()).containsExactly(Integer.parseInt(xid));
        assertThat(groups.get(1).xids()).isEmpty();
    }

    @Test
    void aDamagedMessageGivesACataloguedErrorAndOneThatIsCutShortAlwaysDoes() {
        rig.execute("CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'a')");
        MemoryStore store = rig.capture("notes");
        rig.commit("""
                INSERT INTO notes VALUES (2, NULL); UPDATE notes SET id = 3 WHERE id = 1; UPDATE notes SET body = 'b';
                DELETE FROM notes WHERE id = 2; SELECT pg_logical_emit_message(true, 'app', 'hello'); TRUNCATE notes""");
        List<byte[]> messages = new ArrayList<>();
        receive(store).forEach(group -> group.forEach(xid -> {}, messages::add));

        try (PostgresSession session = PostgresSession.open(PostgresAddress.parse(rig.database.url()))) {
            List<LogicalMessage> logical = new ArrayList<>();
            Consumer<List<byte[]>> decode = stream -> {
                RecordDecoder decoder = new RecordDecoder(store.tables().get(0), session);
                stream.forEach(new RecordAssembler(startOf(store), List.of(decoder::decode), logical::add)::accept);
            };
            decode.accept(messages);
            assertThat(logical).extracting(LogicalMessage::prefix).startsWith("app");
            assertThat(logical.get(0).content()).asString().isEqualTo("hello");

            for (int index = 0; index < messages.size(); index++) {
                byte[] message = messages.get(index);
                List<byte[]> stream = new ArrayList<>(messages.subList(0, index + 1));
                for (int at = 0; at < message.length; at++) {
                    stream.set(index, Arrays.copyOf(message, at));
                    Rig.refusal(ErrorCode.EVENT_MALFORMED, () -> decode.accept(stream));

                    stream.set(index, message.clone());
                    stream.get(index)[at] ^= (byte) 0xFF;
                    try {
                        decode.accept(stream);
                    } catch (LockstepException e) {
                        assertThat(e.code()).isIn(ErrorCode.EVENT_MALFORMED, ErrorCode.SCHEMA_CHANGED);
                    }
                }
            }
            Rig.refusal(ErrorCode.EVENT_OUT_OF_ORDER, () -> decode.accept(messages.subList(1, messages.size())));
            Rig.refusal(ErrorCode.EVENT_OUT_OF_ORDER, () -> decode.accept(List.of(messages.get(0), messages.get(0))));
        }
    }

    private static WalPosition startOf(MemoryStore store) {
        return WalPosition.parse(store.position().orElseThrow());
    }

    private static long bytesOf(ReceivedGroup group) {
        List<byte[]> messages = new ArrayList<>();
        group.forEach(xid -> {}, messages::add);
        return messages.stream().mapToLong(message -> message.length).sum();
    }

    /** The groups from the store's position to the present end of the log. */
    private List<ReceivedGroup> receive(MemoryStore store) {
        PostgresAddress address = PostgresAddress.parse(rig.database.url());
        String slot = ReplicationSlot.nameOf(store.storeId());
        RecordAssembler assembler = new RecordAssembler(startOf(store), List.of());
        List<ReceivedGroup> groups = new ArrayList<>();
        StopSignal stop = new StopSignal();
        try (PostgresSession session = PostgresSession.open(address);
                ReplicationStream stream = ReplicationStream.open(
                        address, slot, slot, startOf(store).lsn(), stop)) {
            GroupReceiver receiver = new GroupReceiver(stream, stop);
            for (long end = ReplicationSlot.emitMarker(session);
                    assembler.position().isBefore(end); ) {
                ReceivedGroup group = receiver.receive(Duration.ofSeconds(1));
                group.forEach(xid -> {}, assembler::accept);
                groups.add(group);
            }
        }
        groups.removeIf(ReceivedGroup::isEmpty);
        return groups;
    }
}
