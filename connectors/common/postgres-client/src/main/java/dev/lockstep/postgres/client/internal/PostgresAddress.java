package dev.lockstep.postgres.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.postgres.client.internal.PostgresHosts.Host;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.UrlForm;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.jdbcurlresolver.PgPassParser;

/**
 * Where a database is and who logs in. It holds no password, so it is safe to print.
 *
 * @param parameters those after the URL's question mark
 * @param options asked for credentials at each connection. Without any, PGPASSWORD or the pgpass file gives the password.
 * @param chosen the host to connect to. Of several, none is chosen until {@link PrimarySearch} has found the primary.
 * @param serverStart when the server started that an earlier connection has reached, if later ones must reach the same
 */
public record PostgresAddress(
        String user,
        PostgresHosts hosts,
        String database,
        Map<String, String> parameters,
        ConnectorOptions options,
        Optional<Host> chosen,
        Optional<Instant> serverStart) {
    static final String CONNECT_TIMEOUT = "connect_timeout";

    private static final String TARGET = "target_session_attrs";
    private static final int DEFAULT_PORT = 5432;
    private static final int LONGEST_CONNECT_SECONDS = 3600;

    /** @param ownParameters those that the caller takes, beside libpq's */
    public static UrlForm form(String... ownParameters) {
        return UrlForm.of("PostgreSQL", "postgres://user@host:port/database")
                .withAlias("postgresql")
                .withUser()
                .withHosts()
                .withParameters(List.of(ownParameters))
                .withParameters(PostgresTls.PARAMETERS)
                .withParameters(List.of(TARGET, CONNECT_TIMEOUT))
                .withPasswordIn("PGPASSWORD or ~/.pgpass");
    }

    /** The address of a URL, with no credentials from the program. */
    public static PostgresAddress parse(String url, String... ownParameters) {
        return of(form(ownParameters).parse(url), ConnectorOptions.none());
    }

    /** @param url of a {@link #form} */
    public static PostgresAddress of(ConnectorUrl url, ConnectorOptions options) {
        if (url.rawPath().contains("/")) {
            throw form().malformed();
        }
        String user = url.user()
                .orElseGet(() -> requireNonNullElse(System.getenv("PGUSER"), System.getProperty("user.name")));
        Map<String, String> parameters = new HashMap<>(url.parameters());
        parameters.putAll(PostgresTls.settings(parameters, System.getenv()));
        // Lockstep always needs the primary, so it takes only the values that allow for one.
        url.choice(TARGET, List.of("any", "primary", "read-write"));
        url.number(CONNECT_TIMEOUT, 0, LONGEST_CONNECT_SECONDS, 0);
        List<Host> hosts = url.hosts().stream()
                .map(host -> new Host(host.name(), host.port().orElse(DEFAULT_PORT)))
                .distinct()
                .toList();
        return new PostgresAddress(
                user,
                new PostgresHosts(hosts),
                url.path().orElse(user),
                Map.copyOf(parameters),
                options,
                hosts.size() == 1 ? Optional.of(hosts.get(0)) : Optional.empty(),
                Optional.empty());
    }

    /** The database in whichever server answers at one of the hosts. */
    public PostgresAddress at(Host host) {
        return new PostgresAddress(user, hosts, database, parameters, options, Optional.of(host), Optional.empty());
    }

    /** The database in one running server, which a restart or a failover behind the same host name ends. */
    public PostgresAddress inServerStartedAt(Instant start) {
        return new PostgresAddress(user, hosts, database, parameters, options, chosen, Optional.of(start));
    }

    /** The database at each host but the chosen one. */
    public List<PostgresAddress> atOtherHosts() {
        return hosts.all().stream()
                .filter(host -> !chosen.equals(Optional.of(host)))
                .map(this::at)
                .toList();
    }

    /** Whether a primary must be passed over if its sessions are read-only by default. */
    boolean needsWritableDefault() {
        return "read-write".equals(parameters.get(TARGET));
    }

    /** The chosen host's name. */
    public String host() {
        return chosen.orElseThrow().name();
    }

    /** The chosen host's port. */
    public int port() {
        return chosen.orElseThrow().port();
    }

    String jdbcUrl() {
        return "jdbc:postgresql://" + host() + ":" + port() + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** The driver's properties for one connection to the chosen host. They may hold the password. */
    public Properties login() {
        Optional<Credentials> given = options.credentials();
        Properties login = new Properties();
        String role = given.flatMap(Credentials::user).orElse(user);
        login.setProperty("user", role);
        login.setProperty("tcpKeepAlive", "true");
        PostgresTls.PARAMETERS.stream()
                .filter(parameters::containsKey)
                .forEach(name -> login.put(name, parameters.get(name)));
        given.map(Credentials::password)
                .or(() -> Optional.ofNullable(System.getenv("PGPASSWORD")).filter(password -> !password.isEmpty()))
                .or(() -> passwordInFile(role))
                .ifPresent(password -> login.setProperty("password", password));
        return login;
    }

    /** The pgpass file has an IPv6 address without brackets, and the driver would look only for one with them. */
    private Optional<String> passwordInFile(String role) {
        return Optional.ofNullable(
                PgPassParser.getPassword(host().replaceAll("[\\[\\]]", ""), Integer.toString(port()), database, role));
    }

    /** Without the parameters, so that a new certificate does not make it another database. */
    @Override
    public String toString() {
        return "postgres://" + user + "@" + chosen.map(Host::toString).orElseGet(hosts::toString) + "/" + database;
    }
}
