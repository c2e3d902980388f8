package dev.lockstep.postgres.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.FileNotFoundException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class PostgresClientTest {
    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();

    private Connection connect(ConnectorOptions options) throws SQLException {
        PostgresAddress address = PostgresAddress.of(PostgresAddress.form().parse(database.url()), options);
        return PostgresClient.setUp(
                PostgresClient.logIn(address, new Properties()), "SET lock_timeout = '7s'", ErrorCode.SOURCE_SETUP);
    }

    private static String ask(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getString(1);
        }
    }

    @Test
    void theDefaultsOfADatabaseDoNotReachASession() throws SQLException {
        for (String setting : List.of("statement_timeout = '1h'", "IntervalStyle = iso_8601", "lock_timeout = '1h'")) {
            database.execute("ALTER DATABASE " + database.name() + " SET " + setting);
        }

        try (Connection connection = connect(ConnectorOptions.none())) {
            assertThat(ask(connection, "SHOW statement_timeout")).isEqualTo("0");
            assertThat(ask(connection, "SHOW lock_timeout")).isEqualTo("7s");
            assertThat(ask(connection, "SELECT interval '1 day'")).isEqualTo("1 day");
        }
    }

    @Test
    void eachConnectionAsksForItsCredentials() throws SQLException {
        database.execute("CREATE ROLE first LOGIN; CREATE ROLE second LOGIN");
        Iterator<String> users = List.of("first", "second").iterator();
        ConnectorOptions options =
                ConnectorOptions.none().withCredentials(() -> Credentials.of(users.next(), "sesame"));

        try (Connection first = connect(options);
                Connection second = connect(options)) {
            assertThat(ask(first, "SELECT current_user")).isEqualTo("first");
            assertThat(ask(second, "SELECT current_user")).isEqualTo("second");
        }
    }

    @Test
    void aSupplierThatThrowsIsAFailureToConnectThatDoesNotRepeatItsMessage() {
        ConnectorOptions options = ConnectorOptions.none().withCredentials(() -> {
            throw new IllegalStateException("sesame", new FileNotFoundException("sesame"));
        });

        SQLException failure = catchThrowableOfType(SQLException.class, () -> connect(options));

        assertThat(failure.getSQLState()).isEqualTo("08001");
        assertThat(PostgresTls.isRefusal(failure)).isFalse();
        assertThat(failure.getCause()).isNull();
        assertThat(PostgresClient.messageOf(failure))
                .contains("IllegalStateException")
                .doesNotContain("sesame");
    }

    @Test
    void aQuotedNameStaysOneNameAndTheServersMessageComesBare() throws SQLException {
        try (Connection connection = connect(ConnectorOptions.none())) {
            SQLException failure = catchThrowableOfType(
                    SQLException.class, () -> ask(connection, "SELECT " + PostgresClient.quote("A\", b")));

            assertThat(PostgresClient.messageOf(failure)).isEqualTo("column \"A\", b\" does not exist");
        }
    }
}
