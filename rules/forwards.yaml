# Commands that lead a loopback port elsewhere. An example matches when it opens the port 7777.
version: 1
forwards:
  - id: ssh-forward
    run: [ssh|autossh|plink -L, tsh|tailscale ssh -L]
    from: [-L]
    detaches: [-f]
    match: ["ssh -N -L 7777:db.corp.example:5432 bastion", "ssh -fNL127.0.0.1:7777:localhost:1 a"]
    no_match: ["ssh -R 7777:localhost:22 a", "ssh -L 1:db:7777 a"]
  - id: forward-by-operand
    run: [kubectl port-forward, fly|flyctl proxy, gh codespace|cs ports forward]
    operands: true
    match: ["kubectl -n shop port-forward svc/db 7777:5432", kubectl port-forward db-0 7777,
      "fly proxy 7777:5432 -a db"]
    no_match: ["kubectl port-forward svc/db 1:7777"]
  - id: socat-forward
    run: socat !-u|-U !stdout|stdio|exec:*|system:*|open:*|file:*|unix*
    operands: true
    after: [listen]
    match: ["socat TCP-LISTEN:7777,fork TCP:db.corp.example:5432"]
    no_match: ["socat TCP-LISTEN:7777 STDOUT"]
  - id: session-manager-forward
    run: [aws ssm start-session]
    from: [--parameters]
    after: [localPortNumber]
    match: ["aws ssm start-session --target i-0 --parameters portNumber=5432,localPortNumber=7777"]
    no_match: [aws ssm start-session --target i-0]
  - id: cloud-sql-forward
    run: [cloud-sql-proxy|cloud_sql_proxy|alloydb-auth-proxy]
    from: [-p, --port, -instances]
    operands: true
    port: [5432, 3306]
    match: ["cloud-sql-proxy --port 7777 shop:eu:orders", "cloud-sql-proxy shop:eu:orders?port=7777"]
    no_match: ["cloud-sql-proxy shop:eu:orders"]
  - id: cloud-forward
    run: [gcloud ... start-iap-tunnel, gcloud compute ssh, cloudflared access tcp, tsh proxy,
      az network bastion tunnel, boundary connect, aws ec2-instance-connect open-tunnel, pscale connect]
    from: [--local-host-port, --ssh-flag, --url, --listener, -p, --port, -listen-port, --local-port]
    match: ["gcloud compute start-iap-tunnel db 5432 --local-host-port=localhost:7777",
      "cloudflared access tcp --hostname db.corp.example --url 127.0.0.1:7777"]
    no_match: [gcloud compute ssh db]
