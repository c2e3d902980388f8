package dev.lockstep.mysql.source.internal.server;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.mariadb.jdbc.Driver;

/** A connection whose failures are catalogued errors. One thread at a time may use it. */
public final class MySqlSession implements AutoCloseable {
    /** No setting of the server's may bend a value or cut a copy short, and no wait for a lock may hold up the application for long. */
    private static final String SETTINGS =
            "SET SESSION time_zone = '+00:00', sql_mode = '', sql_quote_show_create = ON, lock_wait_timeout = 1,"
                    + " sql_select_limit = 18446744073709551615, sql_big_selects = ON, net_write_timeout = 3600, wait_timeout = 28800";

    /** A key that the server has added of its own accord is in the log, so it must be in the definition too. */
    private static final String MYSQL_SETTINGS =
            ", max_execution_time = 0 /*!80030 , show_gipk_in_create_table_and_information_schema = ON */";

    private final MySqlAddress address;
    private final Connection connection;
    private ServerProduct product = ServerProduct.MYSQL;
    private boolean hasUnreadRows;

    private MySqlSession(MySqlAddress address) throws SQLException {
        this.address = address;
        Properties settings = new Properties();
        address.putLogin(settings, "");
        settings.setProperty("sslMode", address.tls().mode().in(ServerProduct.MARIADB));
        address.tls().authorities().ifPresent(file -> settings.setProperty("serverSslCert", file.toString()));
        address.database().ifPresent(name -> settings.setProperty("database", name));
        settings.setProperty(
                "allowPublicKeyRetrieval", String.valueOf(address.tls().trustsOfferedKey()));
        settings.setProperty("allowLocalInfile", "false");
        settings.setProperty("connectTimeout", "10000");
        settings.setProperty("socketTimeout", "60000");
        connection = new Driver().connect("jdbc:mariadb://" + address.host() + ":" + address.port() + "/", settings);
    }

    public static MySqlSession open(MySqlAddress address) {
        MySqlSession session;
        try {
            session = new MySqlSession(address);
        } catch (SQLException e) {
            if (address.tls().mode() == MySqlTls.Mode.PREFER && MySqlFailures.lacksTls(e)) {
                return open(address.with(MySqlTls.Mode.DISABLE));
            }
            throw MySqlFailures.of(address, e);
        }
        try {
            session.prepare();
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private void prepare() {
        boolean isMariaDb = text("SELECT version() LIMIT 1").contains("MariaDB");
        product = isMariaDb ? ServerProduct.MARIADB : ServerProduct.MYSQL;
        execute(SETTINGS + (isMariaDb ? ", max_statement_time = 0" : MYSQL_SETTINGS));
    }

    /** Its TLS mode is one that the server has. */
    public MySqlAddress address() {
        return address;
    }

    public ServerProduct product() {
        return product;
    }

    /** Fails any later statement to which the server stays silent for so long. */
    public void setReadTimeout(Duration longest) {
        try {
            connection.setNetworkTimeout(Runnable::run, (int) longest.toMillis());
        } catch (SQLException e) {
            throw MySqlFailures.of(address, e);
        }
    }

    public void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw MySqlFailures.of(address, e);
        }
    }

    public <T> List<T> query(String sql, Reader<T> reader) {
        List<T> results = new ArrayList<>();
        scan(sql, reader, results::add);
        return results;
    }

    /** The answer to a query for one value. */
    public String text(String sql) {
        return query(sql, row -> row.getString(1)).get(0);
    }

    /** The answer to a SHOW of names and values, with the names in lower case. */
    public Map<String, String> pairs(String sql) {
        Map<String, String> pairs = new HashMap<>();
        scan(
                sql,
                row -> Map.entry(row.getString(1).toLowerCase(Locale.ROOT), requireNonNullElse(row.getString(2), "")),
                pair -> pairs.put(pair.getKey(), pair.getValue()));
        return pairs;
    }

    /** Hands over the rows of a query, with only one in memory at a time. */
    public <T> void scan(String sql, Reader<T> reader, Consumer<T> results) {
        try {
            // Closing a statement reads its remaining rows, so after a failure it is left to the connection.
            Statement statement = connection.createStatement();
            statement.setFetchSize(1);
            ResultSet rows = statement.executeQuery(sql);
            hasUnreadRows = true;
            while (rows.next()) {
                results.accept(reader.read(rows));
            }
            hasUnreadRows = false;
            statement.close();
        } catch (SQLException e) {
            throw MySqlFailures.of(address, e);
        }
    }

    @Override
    public void close() {
        try {
            if (hasUnreadRows) {
                connection.abort(Runnable::run);
            } else {
                connection.close();
            }
        } catch (SQLException e) {
            throw MySqlFailures.of(address, e);
        }
    }

    @FunctionalInterface
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
