package dev.lockstep.mysql.source.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.testing.ScratchMySql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The log of a real server, read through Debezium. */
@Timeout(120)
class LogReaderTest {
    private final ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

    @TempDir
    Path scratch;

    /** Runs an action, and gives the statements that it has left in the log. */
    private List<String> statementsOf(MySqlAddress address, Runnable action) {
        return entriesOf(address, action).stream()
                .filter(LoggedStatement.class::isInstance)
                .map(entry -> ((LoggedStatement) entry).sql())
                .toList();
    }

    private List<LogEntry> entriesOf(MySqlAddress address, Runnable action) {
        List<LogEntry> entries = new ArrayList<>();
        try (MySqlSession session = MySqlSession.open(address)) {
            BinlogPosition start = BinlogPosition.current(session);
            action.run();
            new LogReader(session.address(), session.product(), PassedProperties.NONE, scratch, new StopSignal())
                    .readUntil(
                            BinlogPosition.current(session), BinlogAssembler.forSearch(start, List.of(entries::add)));
        }
        return entries;
    }

    /**
     * The driver sends UTF-8 whatever the session claims, so to the server these bytes spell other names in each character set.
     * It words a CREATE TABLE ... SELECT itself.
     */
    @Test
    void aStatementNamesATableAsTheServerDoesInEveryCharacterSetOfAClient() {
        Map<String, String> names = Map.of("utf8mb4", "é", "latin1", "Á", "cp1251", "ж", "gbk", "è", "binary", "ü");
        List<String> statements = statementsOf(
                MySqlAddress.parse(database.url()),
                () -> names.forEach((charset, name) -> {
                    try (Connection connection = database.connect();
                            Statement statement = connection.createStatement()) {
                        // The driver would close the connection if it heard of the change.
                        statement.execute("SET session_track_system_variables = ''");
                        statement.execute("SET auto_increment_increment = 2, character_set_client = '" + charset + "'");
                        statement.execute("CREATE TABLE `" + name + "` SELECT 1 AS n");
                        statement.execute("TRUNCATE `" + name + "`");
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                }));

        assertThat(database.column("SHOW TABLES"))
                .hasSameSizeAs(names.keySet())
                .allSatisfy(table -> assertThat(statements)
                        .contains("TRUNCATE `" + table + "`")
                        .anyMatch(sql -> sql.startsWith("CREATE TABLE `" + table + "`")));
    }

    /** MariaDB numbers its NO PAD collations apart, and words the copy of a temporary table's definition itself. */
    @ParameterizedTest
    @CsvSource({
        "latin1_swedish_nopad_ci, CREATE OR REPLACE TABLE `é` (n int)",
        "latin1_swedish_ci, CREATE OR REPLACE TABLE `é` LIKE draft"
    })
    @EnabledIf(value = "isMariaDb", disabledReason = "MySQL has neither these collations nor CREATE OR REPLACE TABLE")
    void aReplacedTableIsNamedAsTheServerNamesIt(String collation, String replacement) {
        List<String> statements = statementsOf(MySqlAddress.parse(database.url()), () -> {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                statement.execute("SET session_track_system_variables = ''");
                statement.execute("CREATE TEMPORARY TABLE draft (n int)");
                statement.execute("SET NAMES latin1 COLLATE " + collation);
                statement.execute(replacement);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });

        assertThat(statements)
                .singleElement()
                .asString()
                .startsWith("CREATE OR REPLACE TABLE `"
                        + database.column("SHOW TABLES").get(0) + "`");
    }

    static boolean isMariaDb() {
        return ScratchMySql.shared().isMariaDb();
    }

    @Test
    void aStatementThatMayBeMisreadComesAfterAGap() {
        List<LogEntry> entries = entriesOf(MySqlAddress.parse(database.url()), () -> {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                statement.execute("SET session_track_system_variables = ''");
                statement.execute("SET character_set_client = 'hp8'");
                statement.execute("CREATE TABLE plain (n int)");
                statement.execute("CREATE TABLE `é` (n int)");
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });

        assertThat(entries).hasExactlyElementsOfTypes(LoggedStatement.class, LogEntry.Gap.class, LoggedStatement.class);
    }

    @Test
    void aStreamLogsInWithTheCredentialsOfItsOwnMoment() {
        database.execute(
                "CREATE USER eve@'127.0.0.1' IDENTIFIED BY 'first'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO eve@'127.0.0.1'");
        AtomicReference<String> password = new AtomicReference<>("wrong");
        MySqlAddress address = MySqlAddress.allOf(
                        MySqlAddress.URL_FORM.parse(database.url()),
                        ConnectorOptions.none().withCredentials(() -> Credentials.of("eve", password.get())))
                .get(0);
        assertThat(catchThrowableOfType(LockstepException.class, () -> MySqlSession.open(address))
                        .code())
                .isEqualTo(ErrorCode.SOURCE_LOGIN_REFUSED);
        password.set("first");

        List<String> statements = statementsOf(address, () -> {
            database.execute("ALTER USER eve@'127.0.0.1' IDENTIFIED BY 'second'; CREATE TABLE t (n int)");
            password.set("second");
        });

        assertThat(statements).endsWith("CREATE TABLE t (n int)");
    }
}
