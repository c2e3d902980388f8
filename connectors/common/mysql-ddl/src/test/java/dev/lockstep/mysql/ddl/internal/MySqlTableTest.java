package dev.lockstep.mysql.ddl.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchMySql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A table is read from the server's own CREATE statement, and must agree with the server's information_schema. */
class MySqlTableTest {
    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    private MySqlTable create(String definition) throws SQLException {
        database.execute("CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE t " + definition);
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SHOW CREATE TABLE t")) {
            row.next();
            return MySqlTable.read(TokenCursor.of(row.getString(2)), database.name());
        }
    }

    @Test
    void namesTypesAndCharacterSetsAreTheServers() throws SQLException {
        MySqlTable table = create("""
                (`a``, b` mediumint unsigned NOT NULL COMMENT 'primary key (x), not null', `key` varchar(9) CHARACTER SET utf16,
                 note text, price decimal(7, 2) DEFAULT 1.5, mood enum('a)', 'b''c') NOT NULL,
                 PRIMARY KEY (mood, `a``, b`), KEY (note(3))) CHARACTER SET latin1""");

        assertThat(table.columns())
                .map(column -> String.join(
                        " ",
                        column.name(),
                        column.typeName(),
                        column.nullable() ? "YES" : "NO",
                        column.family().hasCharset() ? column.encoding().charset() : "-"))
                .isEqualTo(database.column("""
                        SELECT CONCAT_WS(' ', column_name, data_type, is_nullable, COALESCE(character_set_name, '-'))
                        FROM information_schema.columns WHERE table_schema = database() AND table_name = 't' ORDER BY ordinal_position"""));
        assertThat(table.key()).containsExactly("mood", "a`, b");
        assertThat(table.column("mood").orElseThrow().arguments()).containsExactly("a)", "b'c");
    }

    @Test
    void onlyAForeignKeyWithAnActionIsACascade() throws SQLException {
        MySqlTable table = create("""
                (a int, b int, c int,
                 CONSTRAINT gone FOREIGN KEY (a) REFERENCES parent (id) ON DELETE CASCADE,
                 CONSTRAINT nulled FOREIGN KEY (b) REFERENCES parent (id) ON DELETE SET NULL,
                 CONSTRAINT plain FOREIGN KEY (c) REFERENCES parent (id))""");

        assertThat(table.cascades())
                .containsExactly(
                        new Cascade("gone", List.of("a"), true, false),
                        new Cascade("nulled", List.of("b"), false, true));
    }
}
