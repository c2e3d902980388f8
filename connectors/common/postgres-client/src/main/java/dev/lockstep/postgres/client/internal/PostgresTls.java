package dev.lockstep.postgres.client.internal;

import dev.lockstep.format.error.ErrorCode;
import java.io.FileNotFoundException;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The TLS settings of libpq that the driver has too, with libpq's meaning. */
public final class PostgresTls {
    public static final List<String> PARAMETERS = List.of("sslmode", "sslrootcert", "sslcert", "sslkey");

    private static final List<String> MODES =
            List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    private PostgresTls() {}

    /** What a URL's parameters say, or else variables such as PGSSLMODE. The driver itself reads none of those. */
    static Map<String, String> settings(Map<String, String> parameters, Map<String, String> environment) {
        Map<String, String> settings = new HashMap<>();
        for (String name : PARAMETERS) {
            String value =
                    parameters.getOrDefault(name, environment.getOrDefault("PG" + name.toUpperCase(Locale.ROOT), ""));
            if (!value.isEmpty()) {
                settings.put(name, value);
            }
        }
        if (!MODES.contains(settings.getOrDefault("sslmode", "prefer"))) {
            throw ErrorCode.BAD_ARGUMENT.error("sslmode is one of " + String.join(", ", MODES));
        }
        if (settings.containsKey("sslrootcert")) {
            // The driver would ignore the certificate.
            settings.replace("sslmode", "require", "verify-ca");
        }
        return settings;
    }

    /** Whether a connection failed over a certificate or its file. The driver gives that the state of an outage. */
    public static boolean isRefusal(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof GeneralSecurityException
                    || cause instanceof FileNotFoundException
                    || String.valueOf(cause.getMessage()).contains("PgjdbcHostnameVerifier")) {
                return true;
            }
        }
        return false;
    }
}
