apiVersion: v1
kind: Service
metadata:
  name: shop-locks
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app: shop
  ports:
    - name: dmutex
      port: 7001
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shop
spec:
  serviceName: shop-locks
  replicas: 3
  podManagementPolicy: Parallel
  minReadySeconds: 15
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      terminationGracePeriodSeconds: 90
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: shop
      containers:
        - name: shop
          image: example.com/shop:1.0 # Your application.
          ports:
            - name: http
              containerPort: 8080
            - name: dmutex
              containerPort: 7001
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: DMUTEX_URI
              value: "central://shop-0.shop-locks:7001,shop-1.shop-locks:7001,shop-2.shop-locks:7001\
                ?self=$(POD_NAME).shop-locks:7001&listen=0.0.0.0&secret-file=/etc/dmutex/secret"
            - name: MANAGEMENT_ENDPOINT_HEALTH_GROUP_LOCKS_INCLUDE
              value: dmutex
          startupProbe:
            httpGet:
              path: /actuator/health/locks
              port: http
            timeoutSeconds: 10
            failureThreshold: 60
          volumeMounts:
            - name: dmutex
              mountPath: /etc/dmutex
              readOnly: true
      volumes:
        - name: dmutex
          secret:
            secretName: shop-locks
            items:
              - key: secret
                path: secret
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: shop
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: shop
