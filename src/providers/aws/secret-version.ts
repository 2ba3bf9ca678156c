export const currentStage = 'AWSCURRENT';
export const previousStage = 'AWSPREVIOUS';
export const pendingStage = 'AWSPENDING';

/**
 * A secret's version on an edge. The ARN tells a re-created secret from the old one. The stage is
 * there because one version can be news to the readers of one stage and not of another.
 */
export function secretVersion(arn: string, stage: string, versionId: string): string {
  return `${arn}#${stage}#${versionId}`;
}
