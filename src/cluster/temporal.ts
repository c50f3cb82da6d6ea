import { Client, Connection, isGrpcServiceError, ServiceError } from '@temporalio/client';
import type { Environment } from '../config/load.js';
import { GreppableError, messageOf, UsageError } from '../model/errors.js';

export interface Server {
  namespace: string;
  connection: { address: string; tls: boolean; apiKey?: string };
}

export function serverOf(env: Environment): Server {
  const { TEMPORAL_ADDRESS: address, TEMPORAL_API_KEY: apiKey, TEMPORAL_TLS: tls } = env;
  if (!address) throw new UsageError("Set TEMPORAL_ADDRESS to Temporal's host:port, in the environment or .env.");
  return {
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    connection: { address, tls: tls ? /^(?:1|true)$/i.test(tls) : Boolean(apiKey), ...(apiKey ? { apiKey } : {}) },
  };
}

export function serverFault({ connection, namespace }: Server, error: unknown): GreppableError {
  return new GreppableError(
    `Temporal at ${connection.address} (namespace ${namespace}) cannot be used: ${messageOf(error).split('\n')[0]}. Check that it is running, and TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.`,
    { cause: error },
  );
}

export async function withClient<T>(env: Environment, work: (client: Client) => Promise<T>): Promise<T> {
  const server = serverOf(env);
  const { namespace } = server;
  const connection = Connection.lazy(server.connection);
  try {
    await connection.ensureConnected();
    await connection.workflowService.describeNamespace({ namespace });
  } catch (error) {
    await connection.close();
    throw serverFault(server, error);
  }
  try {
    return await work(new Client({ connection, namespace }));
  } catch (error) {
    throw error instanceof ServiceError || isGrpcServiceError(error) ? serverFault(server, error) : error;
  } finally {
    await connection.close();
  }
}
