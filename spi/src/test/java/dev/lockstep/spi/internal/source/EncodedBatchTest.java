package dev.lockstep.spi.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a batch does before it is written. The engine's tests cover the rest. */
class EncodedBatchTest {
    private static final Relation USERS = new Relation(
            new RelationName("public", "users"),
            new Schema(
                    List.of(new Column("name", Type.TEXT, false), new Column("id", Type.INTEGER, false)),
                    Optional.of(List.of(1))));
    private static final TypedTable TABLE = TypedTable.of(0, USERS);

    private final EncodedBatch batch = new EncodedBatch();

    @Test
    void aValueThatDoesNotFitIsNamedAndLeavesTheBatchAsItWas() {
        assertThatThrownBy(() -> batch.insert(TABLE, "Ann", "seven"))
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        e -> assertThat(e.facts())
                                .containsEntry(Fact.TABLE, "public.users")
                                .containsEntry(Fact.COLUMN, "id"));
        assertThatThrownBy(() -> batch.insert(TABLE, null, 7)).hasMessageContaining("NOT NULL");
        assertThatThrownBy(() -> batch.delete(TABLE, "Ann", 7)).hasMessageContaining("2 values are given for [id]");

        assertThat(batch.isEmpty()).isTrue();
    }

    @Test
    void anOmittedColumnsValueIsNeitherCheckedNorKept() {
        TypedTable withoutNames = new TypedTable(0, USERS, "", Set.of(), Set.of("name"));

        batch.insert(withoutNames, withoutNames.valuesOf(Map.of("id", 7)));
        batch.insert(withoutNames, "x".repeat(1 << 20), 8);

        assertThat(batch.isFull()).isFalse();
        assertThat(batch.insert(TABLE, "x".repeat(1 << 20), 9).isFull()).isTrue();
    }

    @Test
    void namedValuesAreOrderedAndAnAbsentOneIsNotTakenForNull() {
        Map<String, Object> row = Map.of("id", 7, "name", "Ann", "other", true);

        assertThat(TABLE.valuesOf(row)).containsExactly("Ann", 7);
        assertThat(TABLE.keyOf(row)).containsExactly(7);
        assertThatThrownBy(() -> TABLE.valuesOf(Map.of("id", 7)))
                .isInstanceOfSatisfying(
                        LockstepException.class, e -> assertThat(e.facts()).containsEntry(Fact.COLUMN, "name"));
    }
}
