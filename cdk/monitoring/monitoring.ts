import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as sns from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { CellNames } from '../../src/tools/build/names.ts';
import type { Functions } from '../functions.ts';
import { mistake } from '../mistake.ts';
import type { Place } from '../place.ts';
import { cellAlarms, clusterAlarms, type Alarms } from './alarms.ts';
import { CellDashboard } from './dashboard.ts';

interface MonitoringProps {
  names: CellNames;
  functions: Functions;
  topic: sns.ITopic | undefined;
}

/** A cell's alarms and its dashboard. */
export class Monitoring {
  readonly #props: MonitoringProps;
  readonly #dashboard: CellDashboard;

  constructor(home: Place, props: MonitoringProps) {
    const { names, functions, topic } = props;
    if (topic && home.isElsewhere(topic.env.region)) {
      throw mistake(
        home.scope,
        `alarmTopic is in ${topic.env.region}. Give a topic in ${home.region}.`,
      );
    }
    // A topic with any policy of its own, such as for TLS, has lost the default that lets alarms in.
    topic?.addToResourcePolicy(
      new iam.PolicyStatement({
        principals: [new iam.ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': home.account } },
      }),
    );
    this.#props = props;
    this.#dashboard = new CellDashboard(home.scope, names, functions);
    this.#create(home.scope, cellAlarms(names, functions));
  }

  addCluster(scope: Construct, cluster: string): void {
    this.#create(scope, clusterAlarms(this.#props.names, cluster));
    this.#dashboard.addCluster(cluster);
  }

  #create(scope: Construct, alarms: Alarms): void {
    const { topic } = this.#props;
    const group = new Construct(scope, 'Alarms');
    for (const [id, props] of Object.entries(alarms)) {
      const alarm = new cloudwatch.Alarm(group, id, props);
      if (!topic) continue;
      alarm.addAlarmAction(new SnsAction(topic));
      alarm.addOkAction(new SnsAction(topic));
    }
  }
}
