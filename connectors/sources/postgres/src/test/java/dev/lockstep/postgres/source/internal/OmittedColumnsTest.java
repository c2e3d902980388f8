package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The values of a column that the store does not keep never reach it, and nothing that happens to the column matters. */
class OmittedColumnsTest {
    private static final String MISSING = "<MISSING>";

    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void theyAreMissingInTheSnapshotAndTheStream() {
        rig.execute(
                "CREATE TABLE users (hash text NOT NULL, id int PRIMARY KEY, name text); INSERT INTO users VALUES ('h', 1, 'a')");
        MemoryStore store = rig.store("users");
        store.omit(0, "hash");
        rig.catchUp(store);

        rig.execute(
                "ALTER TABLE users ALTER hash DROP NOT NULL; INSERT INTO users VALUES ('h', 2, 'b'), (NULL, 3, 'c')");
        rig.execute("ALTER TABLE users DROP hash, ADD hash int; UPDATE users SET name = 'd', hash = 1 WHERE id = 3");

        assertThat(rig.catchUp(store).rows(0))
                .containsExactly(List.of(MISSING, "1", "a"), List.of(MISSING, "2", "b"), List.of(MISSING, "3", "d"));
        assertThat(store.alterations).isEmpty();
        assertThat(store.repairs).isEmpty();
    }

    @Test
    void aLaterSnapshotOfNoColumnAtAllStillCountsTheRows() {
        rig.execute(
                "CREATE TABLE visits (page text); ALTER TABLE visits REPLICA IDENTITY FULL; INSERT INTO visits VALUES ('a'), ('b'), ('c')");
        MemoryStore store = rig.capture();
        store.omit(store.want(rig.table("visits")), "page");
        rig.catchUp(store);

        rig.execute("UPDATE visits SET page = 'd' WHERE page = 'a'; DELETE FROM visits WHERE page = 'b'");

        assertThat(rig.catchUp(store).rows(0)).containsExactly(List.of(MISSING), List.of(MISSING));
    }
}
