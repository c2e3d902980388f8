package dev.lockstep.core;

import static dev.lockstep.core.FlowEngineTest.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NamedRowsTest {
    enum Stage {
        NEW,
        IN_TRANSIT
    }

    private record Parcel(
            int id,
            Stage stage,
            OffsetDateTime sentAt,
            @Nullable String note,
            int weight) {}

    private record Move(int id, Stage stage) {}

    private static final OffsetDateTime NOON_IN_ATHENS = OffsetDateTime.parse("2026-03-01T12:00:00+02:00");

    private final FlowEngine engine =
            FlowEngine.inMemory().notices(notice -> {}).open();
    private final ManualSource depot = engine.manualSource("depot", """
            CREATE TYPE stage AS ENUM ('new', 'in transit');
            CREATE TABLE parcels (id int PRIMARY KEY, stage stage NOT NULL, sent_at timestamptz, note text, weight int DEFAULT 1);
            CREATE TABLE scans (parcel int, place text)""");

    @AfterEach
    void close() {
        engine.close();
    }

    private List<String> rowsOf(String table) {
        return engine.query("SELECT * FROM " + table).toList().stream()
                .map(Row::toJson)
                .toList();
    }

    @Test
    void recordsAndMapsInsertUpdateAndDelete() {
        depot.begin()
                .insert("parcels", new Parcel(1, Stage.NEW, NOON_IN_ATHENS, "fragile", 3))
                .insert("parcels", Map.of("weight", 2, "stage", Stage.NEW, "id", 2))
                .insert("parcels", new Parcel(3, Stage.NEW, NOON_IN_ATHENS, null, 3))
                .update("parcels", new Move(1, Stage.IN_TRANSIT))
                .insert("scans", Map.of("parcel", 1, "place", "gate"))
                .insert("scans", Map.of("parcel", 1, "place", "van"))
                .commit("t1");
        Map<String, @Nullable Object> withoutNote = new HashMap<>(Map.of("id", 1));
        withoutNote.put("note", null);
        depot.begin()
                .update("parcels", withoutNote)
                .delete("parcels", new Move(3, Stage.IN_TRANSIT))
                .delete("scans", Map.of("parcel", 1, "place", "gate"))
                .commit("t2");

        assertThat(rowsOf("parcels"))
                .containsExactly(
                        "{\"id\":1,\"stage\":\"in transit\",\"sent_at\":\"2026-03-01T10:00:00+00:00\",\"note\":null,\"weight\":3}",
                        "{\"id\":2,\"stage\":\"new\",\"sent_at\":null,\"note\":null,\"weight\":2}");
        assertThat(rowsOf("scans")).containsExactly("{\"parcel\":1,\"place\":\"van\"}");
    }

    @Test
    void aRowThatCannotBeMeantIsRefusedWithItsColumnAndLeavesNothing() {
        assertRefused(row -> row.insert("parcels", Map.of("id", 1, "stage", "new")), "weight", "it has a DEFAULT");
        assertRefused(row -> row.insert("parcels", Map.of("id", 1, "weight", 1)), "stage", "it is NOT NULL");
        assertRefused(row -> row.update("parcels", Map.of("id", 1, "wieght", 1)), "wieght", "did you mean \"weight\"?");
        assertRefused(row -> row.update("parcels", Map.of("note", "x")), "id", "it is in the key");
        assertRefused(row -> row.delete("scans", Map.of("parcel", 1)), "place", "the table has no key");
        assertRefused(
                row -> row.update("parcels", Map.of("id", 1, "sentAt", NOON_IN_ATHENS, "sent_at", NOON_IN_ATHENS)),
                "sent_at",
                "two names");
        assertRefused(
                row -> row.update("parcels", Map.of("id", 1, "sentAt", NOON_IN_ATHENS.toLocalDateTime())),
                "sent_at",
                "LocalDateTime");
        assertThat(errorOf(() -> depot.begin()
                                .update("parcels", new Move(9, Stage.NEW))
                                .commit("t1"))
                        .code())
                .isEqualTo(ErrorCode.ROW_NOT_FOUND);
        assertThat(rowsOf("scans")).isEmpty();
    }

    private void assertRefused(Consumer<Transaction> change, String column, String reason) {
        LockstepException refusal = errorOf(() -> change.accept(depot.begin().insert("scans", 1, "lost")));
        assertThat(refusal.facts()).containsEntry(Fact.COLUMN, column).containsKey(Fact.TABLE);
        assertThat(refusal.plainMessage()).contains(reason);
    }

    private record Remark(int id, Optional<String> note) {}

    @Test
    void aRecordWithOptionalsIsWrittenAsItIsRead() {
        depot.begin()
                .insert("parcels", new Parcel(1, Stage.NEW, NOON_IN_ATHENS, null, 3))
                .commit("t0");
        for (Remark remark : List.of(new Remark(1, Optional.of("fragile")), new Remark(1, Optional.empty()))) {
            depot.begin().update("parcels", remark).commit(remark.toString());

            assertThat(engine.query("SELECT * FROM parcels").toList().get(0).as(Remark.class))
                    .isEqualTo(remark);
        }
    }
}
