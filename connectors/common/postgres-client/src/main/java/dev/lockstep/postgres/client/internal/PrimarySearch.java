package dev.lockstep.postgres.client.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.postgres.client.internal.PostgresHosts.Host;
import dev.lockstep.postgres.client.internal.PostgresHosts.Timeline;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/**
 * Asks each of several hosts what it is, and chooses the primary. libpq and the driver take the first host that accepts writes,
 * which after a failover can be the old primary that has come back. So the timelines are compared too.
 */
public final class PrimarySearch {
    /** Unknown role, wrong password, unknown database, no password to give, no privilege. */
    private static final Set<String> REFUSALS = Set.of("28000", "28P01", "3D000", "08004", "42501");

    private final PostgresAddress address;
    private final Optional<Timeline> followed;
    private final Map<Host, ServerRole> roles = new HashMap<>();
    private final Map<Host, SQLException> failures = new LinkedHashMap<>();

    private PrimarySearch(PostgresAddress address) {
        this.address = address;
        followed = address.hosts().followed();
        for (Host host : address.hosts().all()) {
            try {
                roles.put(host, roleOf(address.at(host)));
            } catch (SQLException e) {
                failures.put(host, e);
            }
        }
    }

    /** The address itself if its host is chosen already. While no host is the primary, it fails as a server that is down does. */
    public static PostgresAddress resolve(PostgresAddress address) throws SQLException {
        return address.chosen().isPresent() ? address : address.at(new PrimarySearch(address).choose());
    }

    private static ServerRole roleOf(PostgresAddress host) throws SQLException {
        try (Connection connection = PostgresClient.logIn(host, quickly());
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(ServerRole.QUERY)) {
            row.next();
            return ServerRole.read(row);
        }
    }

    /** The driver's properties for a short question to a host that may well be down. */
    public static Properties quickly() {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "lockstep probe");
        properties.setProperty("assumeMinServerVersion", "9.4");
        properties.setProperty("connectTimeout", "2");
        properties.setProperty("socketTimeout", "10");
        return properties;
    }

    private Host choose() throws SQLException {
        List<Map.Entry<Host, ServerRole>> primaries = address.hosts().all().stream()
                .filter(host -> objectionTo(host).isEmpty())
                .map(host -> Map.entry(host, requireNonNull(roles.get(host))))
                .toList();
        Map.Entry<Host, ServerRole> chosen = primaries.stream()
                .filter(primary -> isOfFollowedSystem(primary.getValue().timeline()))
                .findFirst()
                .or(() -> primaries.stream().findFirst())
                .orElseThrow(this::noPrimary);
        address.hosts().follow(chosen.getValue().timeline());
        return chosen.getKey();
    }

    private boolean isOfFollowedSystem(Timeline timeline) {
        return followed.filter(known -> known.system().equals(timeline.system()))
                .isPresent();
    }

    private Optional<String> objectionTo(Host host) {
        ServerRole role = roles.get(host);
        if (role == null) {
            return Optional.ofNullable(failures.get(host)).map(PostgresClient::messageOf);
        } else if (role.isStandby()) {
            return Optional.of("it is a standby");
        } else if (role.isReadOnly() && address.needsWritableDefault()) {
            return Optional.of("its transactions are read-only");
        } else if (isStale(role.timeline())) {
            return Optional.of("it is a former primary, still on timeline "
                    + role.timeline().number());
        }
        return Optional.empty();
    }

    /** If every host answers and none has the timeline that was followed, the cluster was restored to an older one on purpose. */
    private boolean isStale(Timeline timeline) {
        return roles.values().stream().anyMatch(other -> timeline.isBefore(other.timeline()))
                || (!failures.isEmpty() && followed.filter(timeline::isBefore).isPresent());
    }

    /** A refused login ends a run, so it is reported as such only if no host has accepted it. */
    private SQLException noPrimary() {
        return failures.values().stream()
                .filter(failure -> roles.isEmpty() && isRefusal(failure))
                .findFirst()
                .orElseGet(() -> new SQLException(
                        address.hosts().all().stream()
                                .map(host -> host + ": " + objectionTo(host).orElseThrow())
                                .collect(joining("; ", "no host is the primary (", ")")),
                        PostgresClient.UNABLE_TO_CONNECT));
    }

    private static boolean isRefusal(SQLException failure) {
        return REFUSALS.contains(requireNonNullElse(failure.getSQLState(), "")) || PostgresTls.isRefusal(failure);
    }
}
